// The user's verdicts, and their storage in the browser. No text of a document is stored.

import { documents, fromKey, givenLabels, pairOf, placeIn } from "./data.js";
import { memo } from "./memo.js";
import { state, update } from "./state.js";

// One item for each document, so that two tabs do not overwrite each other's work.
const STORAGE_PREFIX = "spacy-relext.corrections.";

// True if accepted, false if rejected, and undefined if not reviewed.
export const verdictOn = ({ doc, key }) => state.corrections.get(doc.digest)?.[key];

// A document's own relations, and then those that the user added.
export function relationsOf(doc) {
  const verdicts = state.corrections.get(doc.digest);
  if (!verdicts) return doc.relations;
  const own = new Set(doc.relations.map((relation) => relation.key));
  const added = Object.keys(verdicts).filter((key) => !own.has(key));
  return doc.relations.concat(
    added.map((key) => placeIn(doc, { ...fromKey(key), score: null, isAdded: true })),
  );
}

// The relations between the same two entities, in either direction, but for the gold data's.
export function onPairOf(relation) {
  return relationsOf(relation.doc).filter(
    (r) => r.kind !== "miss" && pairOf(r) === pairOf(relation),
  );
}

const labelsWith = memo((corrections) => {
  const keys = corrections.values().flatMap(Object.keys);
  return [...new Set([...givenLabels, ...keys.map((key) => fromKey(key).label)])];
});
export const allLabels = () => labelsWith(state.corrections);

// Sets verdicts by relation key, where undefined takes one back, and makes the other `changes`.
export function correct(doc, verdicts, changes = {}) {
  const merged = Object.entries({ ...state.corrections.get(doc.digest), ...verdicts });
  const kept = merged.filter(([, holds]) => holds !== undefined);
  const corrections = new Map(state.corrections);
  if (kept.length) corrections.set(doc.digest, Object.fromEntries(kept));
  else corrections.delete(doc.digest);
  update({ corrections, isStored: store(corrections, [doc.digest]) && state.isStored, ...changes });
}

export function discardCorrections() {
  const corrections = new Map();
  update({ corrections, isStored: store(corrections, state.corrections.keys()) });
}

// Storage fails in a notebook's frame, where the user has turned it off, and when it is full.
function store(corrections, digests) {
  try {
    for (const digest of digests) {
      const verdicts = corrections.get(digest);
      if (verdicts) localStorage.setItem(STORAGE_PREFIX + digest, JSON.stringify(verdicts));
      else localStorage.removeItem(STORAGE_PREFIX + digest);
    }
    return true;
  } catch {
    return false;
  }
}

function storedCorrections() {
  const digests = new Set(documents.map((doc) => STORAGE_PREFIX + doc.digest));
  const items = Object.entries(localStorage).filter(([name]) => digests.has(name));
  return new Map(
    items.map(([name, json]) => [name.slice(STORAGE_PREFIX.length), JSON.parse(json)]),
  );
}

export function followStorage() {
  try {
    state.corrections = storedCorrections();
  } catch {
    state.isStored = false;
  }
  addEventListener("storage", () => state.isStored && update({ corrections: storedCorrections() }));
  addEventListener("beforeunload", (event) => {
    if (!state.isStored && state.corrections.size) event.preventDefault();
  });
}
