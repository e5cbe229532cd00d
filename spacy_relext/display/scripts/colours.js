// A colour for each entity type.

import { types } from "./data.js";
import { element } from "./dom.js";

const HUES = [212, 18, 150, 285, 335, 185];
const hues = new Map(types.map((type, rank) => [type, HUES[rank] ?? (rank * 137.5) % 360]));

// The eye tells only so many colours apart. Beyond them, types are spelled out too.
export const spellsTypes = types.length > HUES.length;

export const describe = (concept) => [concept.type, concept.id].filter(Boolean).join(" ");

export function typed(node, type) {
  node.classList.add("typed");
  node.style.setProperty("--hue", hues.get(type));
  return node;
}

export function nameNode(concept, name = concept.name) {
  const node = typed(element("bdi", "argument", name), concept.type);
  node.title = `${name} (${describe(concept)})`;
  if (spellsTypes) node.dataset.tag = concept.type;
  return node;
}
