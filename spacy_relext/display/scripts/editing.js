// The ways to correct a document's relations, and their buttons.

import { describe } from "./colours.js";
import { allLabels, correct, onPairOf, verdictOn } from "./corrections.js";
import { isSymmetric, keyOf } from "./data.js";
import { $ } from "./dom.js";
import { selection } from "./filters.js";
import { pick } from "./picker.js";
import { state, update } from "./state.js";

const PROMPTS = ["Click the head's mention", "Now click the tail's"];

// Accepts a relation, selects it, and records `others` with it.
function affirm(doc, relation, others = {}) {
  const key = keyOf(relation);
  correct(doc, { ...others, [key]: true }, { doc: doc.name, relation: key });
}

// What the user added and then changed was never a claim that needs denying.
function replaceRelation(old, changes) {
  affirm(old.doc, { ...old, ...changes }, { [old.key]: old.isAdded ? undefined : false });
}

// Relabelling and reversing give two verdicts, so all those of the pair are taken back.
function undoPair(relation) {
  const onPair = onPairOf(relation);
  const { key } = relation.isAdded ? onPair[0] : relation;
  const verdicts = Object.fromEntries(onPair.map((other) => [other.key, undefined]));
  correct(relation.doc, verdicts, { doc: relation.doc.name, relation: key });
}

const askLabel = (question, onAnswer) => pick(question, allLabels(), onAnswer, { takesNew: true });

const ACTIONS = {
  accept: (relation) => affirm(relation.doc, relation),
  reject: ({ doc, key }) => correct(doc, { [key]: false }),
  undo: undoPair,
  relabel: (relation) => askLabel("Which label?", (label) => replaceRelation(relation, { label })),
  reverse: (relation) => replaceRelation(relation, { head: relation.tail, tail: relation.head }),
  add: () => update({ adding: state.adding ? null : [] }),
};

// A miss belongs to the gold data, which this page does not change.
const isCorrectable = (relation) => Boolean(relation) && relation.kind !== "miss";

export function relabelByNumber(number) {
  const { relation } = selection();
  const label = allLabels()[number - 1];
  if (label && isCorrectable(relation)) replaceRelation(relation, { label });
}

// Takes the entities under a click as the head or the tail of the relation being added.
export function addAt(indices) {
  const { doc } = selection();
  const [head] = state.adding;
  const open = indices.filter((index) => !doc.entities[index].gold && index !== head);
  const take = (index) => {
    if (head === undefined) return update({ adding: [index] });
    const question = `Which label joins ${doc.entities[head].name} to ${doc.entities[index].name}?`;
    askLabel(question, (label) => affirm(doc, { head, tail: index, label }));
  };
  if (open.length === 1) take(open[0]);
  if (open.length < 2) return;
  const names = open.map((index, n) => {
    const { name, concept } = doc.entities[index];
    return `${n + 1}. ${name} (${describe(concept)})`;
  });
  pick("Which entity?", names, (_, position) => take(open[position]));
}

export function drawActions({ doc, relation }) {
  const can = isCorrectable(relation) && !state.adding;
  const enabled = {
    undo: can && verdictOn(relation) !== undefined,
    reverse: can && !isSymmetric(relation.label),
    add: doc?.entities.length > 1,
  };
  for (const node of $("actions").children) node.disabled = !(enabled[node.dataset.action] ?? can);
  $("prompt").textContent = state.adding
    ? `${PROMPTS[state.adding.length]}, or use ← → and Enter. Esc cancels.`
    : "";
}

export function startActions() {
  for (const node of $("actions").children) {
    node.onclick = () => ACTIONS[node.dataset.action](selection().relation);
  }
}
