// Everything that the user can change. It changes through `update` alone.

import { givenRelations, hasGold } from "./data.js";

const recurs = () => {
  const findings = Map.groupBy(givenRelations, (relation) => relation.finding);
  return findings.values().some((relations) => relations[0].doc !== relations.at(-1).doc);
};

// What the address holds, with the values that it leaves out.
export const DEFAULTS = {
  view: !hasGold && recurs() ? "findings" : "documents",
  search: "",
  within: "", // "names" widens an exact name to similar ones, and "text" searches the texts.
  entity: "", // A concept's number.
  finding: "", // A finding's key: the current row among findings, and a filter among documents.
  label: "",
  type: "",
  score: "",
  hide: "", // Outcomes, separated by commas.
  sort: "-documents",
  doc: "", // A document's name. If the filters hide it, the first is shown.
  relation: "", // A relation's key, "entity.INDEX" or "none". Otherwise the first is selected.
};

export const state = {
  ...DEFAULTS,
  corrections: new Map(), // For a document's digest, whether each reviewed relation holds.
  isStored: true,
  adding: null, // While a relation is being added, the entities chosen so far.
  isPointing: false, // Whether the last change was a click in the text, which must then stay put.
};

const listeners = [];
export const onUpdate = (listener) => listeners.push(listener);

export function update(changes) {
  Object.assign(state, { adding: null, isPointing: false }, changes);
  for (const listener of listeners) listener();
}
