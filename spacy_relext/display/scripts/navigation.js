// Moves from one document, relation, finding or view to another.

import { filtered, selection } from "./filters.js";
import { findingsOnShow } from "./findings.js";
import { state, update } from "./state.js";

export const openDocument = (doc, relation = "") => update({ doc: doc.name, relation });
export const openRelation = ({ doc, key }) => openDocument(doc, key);

export function openEvidence({ doc, key, finding }) {
  update({ view: "documents", finding, doc: doc.name, relation: key });
}

export function openEntity({ number }) {
  update({ view: "findings", entity: String(number), search: "", within: "", finding: "" });
}

export function openView(view) {
  update(view === "findings" ? { view } : { view, finding: "" });
}

export function stepDocument(step) {
  const { listed } = filtered();
  const doc = listed[listed.indexOf(selection().doc) + step];
  if (doc) openDocument(doc);
}

// Past a document's last relation come those of the next document that has any.
export function stepRelation(step) {
  const { listed, relationsIn } = filtered();
  const { doc, relations, relation } = selection();
  const here = listed.indexOf(doc);
  const onward = step > 0 ? listed.slice(here + 1) : listed.slice(0, here).reverse();
  const next =
    relations[relation ? relations.indexOf(relation) + step : 0] ??
    relationsIn.get(onward.find((other) => relationsIn.get(other).length))?.at(step > 0 ? 0 : -1);
  if (next) openRelation(next);
}

export function stepFinding(step) {
  const { findings, current } = findingsOnShow();
  update({ finding: findings[findings.indexOf(current) + step]?.key ?? state.finding });
}

// Clicking a mention steps through its entities' relations.
export function stepAt(indices) {
  const { doc, relations, relation } = selection();
  const own = relations.filter(
    ({ head, tail }) => indices.includes(head) || indices.includes(tail),
  );
  const next = own[(own.indexOf(relation) + 1) % own.length];
  const key = next?.key ?? (indices.length ? `entity.${indices[0]}` : "none");
  if (doc) update({ doc: doc.name, relation: key, isPointing: true });
}
