// The relations of the document on show.

import { nameNode } from "./colours.js";
import { relationsOf, verdictOn } from "./corrections.js";
import { arrowOf, documents } from "./data.js";
import { $, element, fillWith, markCurrent, plural, reveal } from "./dom.js";
import { mustWait } from "./download.js";
import { outcomeOf } from "./filters.js";
import { memo } from "./memo.js";
import { openRelation } from "./navigation.js";

export const MARKS = { hit: "✓", miss: "○", false_alarm: "✕", unjudged: "?", plain: "" };
const OUTCOMES = { hit: "hit", miss: "miss", false_alarm: "false alarm", unjudged: "not scored" };

export function scoreNode(score) {
  if (score === null) return element("span", "");
  const meter = element("span", "meter");
  meter.style.setProperty("--score", `${100 * score}%`);
  return element("span", "score", meter, score.toFixed(2));
}

// Entities of one name, as from "renal and hepatic failure", are told apart by their ids.
function argumentNodes({ name, concept, mentions }, namesakes) {
  const isAmbiguous = namesakes.get(name.toLowerCase()).some((e) => e.concept.id !== concept.id);
  const note = !mentions.length ? "not in the text" : isAmbiguous && (concept.id ?? "no id");
  return [nameNode(concept, name), note ? element("span", "faint", ` (${note})`) : ""];
}

function relationRow(relation, namesakes) {
  const { doc, label, score, why, isAdded } = relation;
  const [head, tail] = [relation.head, relation.tail].map((index) => {
    return argumentNodes(doc.entities[index], namesakes);
  });
  const arrow = element("span", "faint", ` ${arrowOf(label)} `);
  const details = element("span", "details", element("span", "", label), scoreNode(score));
  const holds = verdictOn(relation);
  const review = holds ? (isAdded ? "added" : "accepted") : "rejected";
  if (holds !== undefined) details.append(element("span", "reviewed", review));
  const kind = outcomeOf(relation);
  const row = element(
    "div",
    holds === false ? "row rejected" : "row",
    element("span", "pair", ...head, arrow, ...tail),
    details,
    element("span", `verdict ${kind}`, kind in OUTCOMES ? `${MARKS[kind]} ${OUTCOMES[kind]}` : ""),
  );
  if (why) row.append(element("span", "why", `Not scored, since ${why}.`));
  if (holds === false && mustWait(relation)) {
    row.append(
      element("span", "why", "This is downloaded once the pair's other relations are reviewed."),
    );
  }
  return Object.assign(row, { role: "option", onclick: () => openRelation(relation) });
}

function noticeFor(doc, relations) {
  if (!doc) return documents.length ? "No document passes the filters." : "No documents.";
  const hidden = relationsOf(doc).length - relations.length;
  if (hidden) return `The filters hide ${plural(hidden, "relation")} of this document.`;
  return relations.length ? "" : "No relations.";
}

const drawRelationRows = memo((doc, relations) => {
  const namesakes = Map.groupBy(doc?.entities ?? [], ({ name }) => name.toLowerCase());
  const rows = relations.map((relation) => relationRow(relation, namesakes));
  const notice = noticeFor(doc, relations);
  fillWith($("relations"), notice ? [...rows, element("p", "faint", notice)] : rows);
  return rows;
});

export function drawRelationList({ doc, relations, relation }) {
  const row = drawRelationRows(doc, relations)[relations.indexOf(relation)];
  markCurrent($("relations"), row);
  if (row) reveal($("relations"), row);
}
