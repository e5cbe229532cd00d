// The sentences that support a finding, best first.

import { nameNode, typed } from "./colours.js";
import { arrowOf, focusOf } from "./data.js";
import { $, button, element, fillWith, plural } from "./dom.js";
import { evidenceFor } from "./findings.js";
import { memo } from "./memo.js";
import { openEvidence } from "./navigation.js";
import { scoreNode } from "./relation_list.js";

const MOST_QUOTES = 20;
// The most characters of a sentence that are shown on either side of a mention.
const REACH = 160;

function quoteNodes(relation) {
  const focus = focusOf(relation);
  if (!focus) return [element("span", "faint", "An entity has no mention in the text.")];
  const { sentences, text } = relation.doc;
  const characters = Array.from(text);
  const marks = [focus.head, focus.tail]
    .map(([start, end], side) => ({ start, end, type: relation.concepts[side].type }))
    .sort((a, b) => a.start - b.start);
  const nodes = [];
  let shown = 0;
  const upTo = (end) => characters.slice(shown, (shown = Math.max(shown, end))).join("");
  const wordNear = (offset) => offset + characters.slice(offset, offset + 20).indexOf(" ") + 1;
  marks.forEach(({ start, end, type }, position) => {
    const opening = sentences.findLast((edge) => edge <= start);
    const closing = sentences.find((edge) => edge >= end) ?? characters.length;
    const from = start - opening > REACH ? wordNear(start - REACH) : opening;
    const to = closing - end > REACH ? Math.min(closing, wordNear(end + REACH)) : closing;
    if (upTo(from) && (position || from > opening)) nodes.push(" … ");
    nodes.push(upTo(start), typed(element("mark", "", upTo(end)), type));
    nodes.push(upTo(Math.min(to, marks[position + 1]?.start ?? to)));
    if (position && to < closing) nodes.push(" …");
  });
  return nodes;
}

function quoteRow(relation) {
  const quote = element("q", "", ...quoteNodes(relation));
  quote.dir = "auto";
  const source = element("span", "details", relation.doc.name, scoreNode(relation.score));
  return button("row", () => openEvidence(relation), quote, source);
}

export const drawEvidence = memo((finding) => {
  $("evidence").scrollTop = 0;
  if (!finding) return fillWith($("evidence"), [element("p", "faint", "No findings.")]);
  const { head, label, tail } = finding;
  const relations = evidenceFor(finding);
  const open = `Open ${plural(relations.length, "document")}`;
  const title = element("h2", "", nameNode(head), ` ${arrowOf(label)} `, nameNode(tail));
  const ids = head.id || tail.id ? [head, tail].map(({ id }) => id ?? "no id").join(", ") : "";
  const details = [label, ids].filter(Boolean).map((text) => element("span", "", text));
  const link = button("link", () => openEvidence(relations[0]), open);
  const rest = relations.length - MOST_QUOTES;
  fillWith($("evidence"), [
    element("div", "subject", title, element("span", "details", ...details, link)),
    ...relations.slice(0, MOST_QUOTES).map(quoteRow),
    rest > 0 ? element("p", "faint", `Open the documents to read the other ${rest}.`) : "",
  ]);
});
