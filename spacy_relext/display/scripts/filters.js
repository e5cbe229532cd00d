// From the state to the documents and relations on show.

import { relationsOf } from "./corrections.js";
import { concepts, documents, hasGold } from "./data.js";
import { memo } from "./memo.js";
import { search } from "./search.js";
import { state } from "./state.js";

export const leastScore = () => Number.parseFloat(state.score) || (state.score ? 0 : -Infinity);
export const isBelow = (relation, least) => relation.score !== null && relation.score < least;

// A hit that falls below the slider is a gold relation again, and missed.
export function outcomeOf(relation, least = leastScore()) {
  if (isBelow(relation, least)) return relation.kind === "hit" ? "miss" : null;
  return relation.kind ?? "plain";
}

// The corrections are a last argument, which only says when the result is out of date.
const applyFilters = memo((found, entity, label, type, hide, least, finding) => {
  const named = !found.texts && found.named.length ? new Set(found.named) : null;
  const hidden = hasGold && hide ? hide.split(",") : null;
  const picksRelations = named || entity || label || hidden || finding;
  const passes = ({ concepts: [head, tail], label: own, finding: key }) =>
    (!named || named.has(head) || named.has(tail)) &&
    (!entity || head === entity || tail === entity) &&
    (!type || head.type === type || tail.type === type) &&
    (!label || own === label) &&
    (!finding || key === finding);

  const counts = { hit: 0, miss: 0, false_alarm: 0, unjudged: 0, plain: 0, below: 0 };
  const relationsIn = new Map();
  for (const doc of found.texts ?? documents) {
    const visible = [];
    for (const relation of relationsOf(doc)) {
      if (!passes(relation)) continue;
      const outcome = outcomeOf(relation, least);
      if (isBelow(relation, least)) counts.below++;
      if (!outcome) continue;
      counts[outcome]++;
      if (!hidden?.includes(outcome)) visible.push(relation);
    }
    const hasType = () => !type || doc.entities.some(({ concept }) => concept.type === type);
    if (visible.length || (!picksRelations && hasType())) relationsIn.set(doc, visible);
  }
  return { found, entity, counts, relationsIn, listed: [...relationsIn.keys()] };
});

export function filtered() {
  const { label, type, hide, corrections } = state;
  const finding = state.view === "findings" ? "" : state.finding;
  const found = search(state.search, state.within);
  const entity = concepts[Number.parseInt(state.entity)];
  return applyFilters(found, entity, label, type, hide, leastScore(), finding, corrections);
}

// What the user adds or relabels must not vanish behind a filter.
const withAdded = memo((doc, passed) => {
  const keys = new Set(passed.map(({ key }) => key));
  return relationsOf(doc).filter(({ key, isAdded }) => isAdded || keys.has(key));
});

// The document on show, its visible relations, and the selected relation or entity.
export function selection() {
  const { listed, relationsIn } = filtered();
  const doc = listed.find(({ name }) => name === state.doc) ?? listed[0];
  const relations = doc ? withAdded(doc, relationsIn.get(doc)) : [];
  const wanted = doc?.name === state.doc ? state.relation : "";
  if (wanted === "none") return { doc, relations };
  if (wanted.startsWith("entity.")) return { doc, relations, entity: Number(wanted.split(".")[1]) };
  return { doc, relations, relation: relations.find(({ key }) => key === wanted) ?? relations[0] };
}
