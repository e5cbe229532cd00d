// A picture of one entity, with the heads of its findings on the left and the tails on the right.

import { describe, typed } from "./colours.js";
import { isSymmetric } from "./data.js";
import { $, shape, thousands } from "./dom.js";
import { filtered } from "./filters.js";
import { bestAttested } from "./findings.js";
import { openEntity } from "./navigation.js";
import { update } from "./state.js";

const MOST_NEIGHBOURS = 8;
const [WIDTH, LINE, EDGE] = [900, 28, 220];

const shorten = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

function conceptShape(concept, x, y, anchor, most) {
  const title = shape("title", {}, `${concept.name} (${describe(concept)})`);
  const node = shape("text", { x, y, "text-anchor": anchor }, shorten(concept.name, most));
  const group = typed(shape("g", { class: "concept" }, title, node), concept.type);
  group.onclick = () => openEntity(concept);
  return group;
}

// `side` is -1 on the left and 1 on the right.
function edgeShape(finding, side, centre, y, most, current) {
  const { key, label, documents } = finding;
  const x = centre.x + side * EDGE;
  const [bend, level] = [centre.x + side * 50, centre.x + side * 110];
  const tip = shape("polygon", { points: `${x + 5},${y} ${x - 5},${y - 5} ${x - 5},${y + 5}` });
  const edge = shape(
    "g",
    { class: finding === current ? "edge current" : "edge" },
    shape("path", {
      d: `M${centre.x},${centre.y} C${bend},${centre.y} ${bend},${y} ${level},${y} H${x}`,
      "stroke-width": 1 + (4 * documents) / most,
    }),
    isSymmetric(label) ? "" : tip,
    shape(
      "text",
      { x: x - side * 10, y: y - 11, "text-anchor": side > 0 ? "end" : "start" },
      `${shorten(label, 16)} · ${thousands(documents)}`,
    ),
  );
  edge.onclick = () => update({ finding: key });
  return edge;
}

export function drawNeighbours(current) {
  const { entity, found } = filtered();
  const concept = entity ?? (found.texts ? undefined : found.named[0]);
  const own = concept ? bestAttested().filter((f) => f.head === concept || f.tail === concept) : [];
  $("neighbours").toggleAttribute("hidden", !own.length);
  if (!own.length) return;

  const sides = Map.groupBy(own, ({ head }) => (head === concept ? 1 : -1));
  const lines = Math.min(MOST_NEIGHBOURS + 1, Math.max(...sides.values().map((all) => all.length)));
  const height = Math.max(lines + 1, 3) * LINE;
  const lean = [...sides.keys()].reduce((a, b) => a + b);
  const centre = { x: WIDTH / 2 - lean * EDGE, y: height / 2 };
  const shapes = [];
  for (const [side, findings] of sides) {
    const drawn = findings.slice(0, MOST_NEIGHBOURS);
    const rest = findings.length - drawn.length;
    const yAt = (line) => centre.y + (line - (drawn.length - (rest ? 0 : 1)) / 2) * LINE;
    const [x, anchor] = [centre.x + side * (EDGE + 12), side > 0 ? "start" : "end"];
    drawn.forEach((finding, line) => {
      const other = side > 0 ? finding.tail : finding.head;
      shapes.push(edgeShape(finding, side, centre, yAt(line), own[0].documents, current));
      shapes.push(conceptShape(other, x, yAt(line), anchor, lean ? 48 : 24));
    });
    const more = `and ${thousands(rest)} more in the table`;
    if (rest) shapes.push(shape("text", { x, y: yAt(drawn.length), "text-anchor": anchor }, more));
  }
  const anchor = ["start", "middle", "end"][lean + 1];
  const name = conceptShape(concept, centre.x - lean * 14, centre.y - (lean ? 0 : 20), anchor, 22);
  name.classList.add("centre");
  name.append(shape("circle", { cx: centre.x, cy: centre.y, r: 7 }));
  $("neighbours").setAttribute("viewBox", `0 0 ${WIDTH} ${height}`);
  $("neighbours").replaceChildren(...shapes, name);
}
