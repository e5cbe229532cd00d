// What the page was given. None of it changes once this module has run.
// An entity belongs to one document, and its concept is what it is across documents.

import { $ } from "./dom.js";

const data = JSON.parse($("data").textContent);
export const { documents, concepts, hasGold } = data;
const symmetricLabels = new Set(data.symmetric);

export const isSymmetric = (label) => symmetricLabels.has(label);
export const arrowOf = (label) => (isSymmetric(label) ? "↔" : "→");

// Names a relation by its entities' indices, or a finding by its concepts' numbers.
export function keyOf({ head, tail, label }) {
  if (head > tail && isSymmetric(label)) [head, tail] = [tail, head];
  return `${head}.${tail}.${label}`;
}

export const pairOf = ({ head, tail }) => `${Math.min(head, tail)} ${Math.max(head, tail)}`;

export function fromKey(key) {
  const [head, tail, ...label] = key.split(".");
  return { head: Number(head), tail: Number(tail), label: label.join(".") };
}

// Gives a relation its document, its key, and its `finding`'s key.
export function placeIn(doc, relation) {
  const [head, tail] = [relation.head, relation.tail].map((index) => doc.entities[index].concept);
  return Object.assign(relation, {
    doc,
    concepts: [head, tail],
    key: (relation.kind === "miss" ? "gold." : "") + keyOf(relation),
    finding: keyOf({ head: head.number, tail: tail.number, label: relation.label }),
  });
}

// The two mentions that carried the score or, without evidence, the nearest two.
export function focusOf({ doc, head, tail, focus }) {
  if (focus) return focus;
  const spans = (index) => doc.entities[index].mentions.map((m) => [m[0][0], m.at(-1)[1]]);
  const gap = (pair) => Math.abs(pair.head[0] - pair.tail[0]);
  const pairs = spans(head).flatMap((head) => spans(tail).map((tail) => ({ head, tail })));
  return pairs.length ? { ...pairs.reduce((a, b) => (gap(b) < gap(a) ? b : a)), bridge: [] } : null;
}

const commonestFirst = (items, nameOf) =>
  [...Map.groupBy(items, nameOf)].sort((a, b) => b[1].length - a[1].length).map(([name]) => name);

concepts.forEach((concept, number) => Object.assign(concept, { number, uses: 0 }));
for (const doc of documents) {
  for (const entity of doc.entities) entity.concept = concepts[entity.concept];
  for (const relation of doc.relations) {
    for (const concept of placeIn(doc, relation).concepts) concept.uses++;
  }
}

export const givenRelations = documents.flatMap((doc) => doc.relations);
export const givenLabels = commonestFirst(givenRelations, (relation) => relation.label);
export const types = commonestFirst(
  documents.flatMap((doc) => doc.entities),
  (entity) => entity.concept.type,
);
