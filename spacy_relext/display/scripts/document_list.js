// The list of documents, with the counts of each.

import { documents } from "./data.js";
import { $, element, plural, thousands } from "./dom.js";
import { filtered, outcomeOf } from "./filters.js";
import { openDocument } from "./navigation.js";
import { MARKS } from "./relation_list.js";
import { state } from "./state.js";
import { windowed } from "./windowed.js";

function documentRow(doc) {
  const outcomes = Map.groupBy(filtered().relationsIn.get(doc) ?? [], (r) => outcomeOf(r));
  const badges = Object.entries(MARKS)
    .filter(([kind]) => outcomes.has(kind))
    .map(([kind, mark]) => element("span", kind, mark, outcomes.get(kind).length));
  if (doc.lacksGold) badges.unshift(element("span", "faint", "no gold"));
  if (state.corrections.has(doc.digest)) badges.unshift(element("span", "reviewed", "✎"));
  const row = element(
    "div",
    "row",
    element("span", "name", doc.name),
    element("span", "counts", ...badges),
    element("span", "opening", doc.text.slice(0, 120)),
  );
  return Object.assign(row, { role: "option", onclick: () => openDocument(doc) });
}

const showDocuments = windowed($("documents"), 56, documentRow);

export function drawDocumentList({ doc }) {
  const { listed } = filtered();
  $("documents").hidden = documents.length < 2;
  showDocuments(listed, doc);
  const all =
    listed.length < documents.length ? `, filtered from ${thousands(documents.length)}` : "";
  const place = doc ? `${thousands(listed.indexOf(doc) + 1)} of ` : "";
  $("position").textContent = `${place}${plural(listed.length, "document")}${all}`;
}
