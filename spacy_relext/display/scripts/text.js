// One document's text, with the selection lit up in it.

import { describe, spellsTypes, typed } from "./colours.js";
import { focusOf, isSymmetric } from "./data.js";
import { $, button, element, fillWith, reveal } from "./dom.js";
import { addAt } from "./editing.js";
import { selection } from "./filters.js";
import { drawLink } from "./link.js";
import { memo } from "./memo.js";
import { stepAt } from "./navigation.js";
import { state, update } from "./state.js";

const NO_DOCUMENT = { name: "", text: "", entities: [], relations: [], passages: [] };
const BRIDGE = "words through which the model connected the pair";

// Cuts the text wherever anything starts or ends, so that mentions may overlap freely.
function cut(doc) {
  // Offsets count code points, and a JavaScript string's indices do not.
  const characters = Array.from(doc.text);
  const spans = doc.entities
    .flatMap((entity, index) => {
      return entity.mentions.flat().map(([start, end]) => ({ start, end, entity, index }));
    })
    .sort((a, b) => a.start - b.start);
  const edges = new Set([
    0,
    characters.length,
    ...spans.flatMap((span) => [span.start, span.end]),
    ...doc.passages.flatMap((passage) => passage.slice(0, 2)),
    ...doc.relations.flatMap((relation) => relation.focus?.bridge.flat() ?? []),
  ]);
  const sorted = [...edges].sort((a, b) => a - b);
  let open = [];
  let next = 0;
  return sorted.slice(1).map((end, position) => {
    const start = sorted[position];
    open = open.filter((span) => span.end > start);
    while (spans[next]?.start === start) open.push(spans[next++]);
    return { start, end, spans: [...open], text: characters.slice(start, end).join("") };
  });
}

function drawPiece(piece) {
  const node = element("span", "", piece.text);
  const indices = [...new Set(piece.spans.map((span) => span.index))].sort((a, b) => a - b);
  node.onclick = () =>
    state.adding ? addAt(indices) : getSelection().isCollapsed && stepAt(indices);
  if (!piece.spans.length) return node;
  const found = piece.spans.filter((span) => !span.entity.gold);
  const drawn = found.length ? found : piece.spans;
  const innermost = drawn.reduce((a, b) => (b.end - b.start < a.end - a.start ? b : a));
  piece.type = innermost.entity.concept.type;
  node.classList.add("mention");
  node.classList.toggle("unfound", !found.length);
  node.classList.toggle("nested", new Set(drawn.map((s) => `${s.start} ${s.end}`)).size > 1);
  node.title = piece.spans
    .map(
      ({ entity }) => `${entity.gold ? "gold: " : ""}${entity.name} (${describe(entity.concept)})`,
    )
    .join("\n");
  const ending = new Set(
    drawn.filter((s) => s.end === piece.end).map((s) => s.entity.concept.type),
  );
  if (spellsTypes && ending.size) node.dataset.tag = [...ending].join(", ");
  return typed(node, piece.type);
}

// Shows a document, and gives its pieces, each with its `node`.
const drawPieces = memo((doc) => {
  const pieces = cut(doc);
  const kinds = new Map(doc.passages.map(([start, , kind]) => [start, kind]));
  const paragraphs = [];
  for (const piece of pieces) {
    if (kinds.has(piece.start) || !paragraphs.length) {
      paragraphs.push(element("p", /^title$/i.test(kinds.get(piece.start)) ? "title" : ""));
      paragraphs.at(-1).dir = "auto";
    }
    piece.node = drawPiece(piece);
    paragraphs.at(-1).append(piece.node);
  }
  fillWith($("text"), paragraphs);
  $("name").textContent = doc.name;
  $("reader").scrollTop = $("relations").scrollTop = 0;
  return pieces;
});

const drawLegend = memo((doc, chosen) => {
  const own = [...new Set(doc.entities.map((entity) => entity.concept.type))].sort();
  const legend = own.map((type) => {
    const node = button("", () => update({ type: type === chosen ? "" : type }), type);
    node.ariaPressed = type === chosen;
    return typed(node, type);
  });
  if ($("text").querySelector(".unfound")) legend.push(element("span", "unfound", "gold only"));
  if (doc.relations.some(({ focus }) => focus?.bridge.length)) {
    legend.push(element("span", "yellow", BRIDGE));
  }
  fillWith($("legend"), legend);
});

// Lights up every mention of `entities`, and draws the link that `focus` describes.
// Gives the nodes to bring into view, the most important last.
function lightUp(pieces, entities, focus, symmetric) {
  const touches = (piece, [start, end]) => piece.start < end && start < piece.end;
  const mentionAt = (offsets, index) =>
    pieces.filter((p) => touches(p, offsets) && p.spans.some((span) => span.index === index));
  const head = focus ? mentionAt(focus.head, entities[0]) : [];
  const tail = focus ? mentionAt(focus.tail, entities[1]) : [];
  const ends = new Set([...head, ...tail]);
  const bridges = (focus?.bridge ?? [])
    .map((token) => pieces.filter((piece) => touches(piece, token) && !ends.has(piece)))
    .filter((bridge) => bridge.length);
  const between = new Set(bridges.flat());

  $("text").classList.toggle("selecting", entities.length > 0 && !state.adding);
  for (const piece of pieces) {
    const { node, spans } = piece;
    const lit = spans.find((span) => entities.includes(span.index));
    const ofType = spans.find((span) => span.entity.concept.type === state.type);
    node.classList.toggle("lit", Boolean(lit));
    node.classList.toggle("focus", ends.has(piece));
    node.classList.toggle("bridge", between.has(piece));
    if (!piece.type) continue;
    node.classList.toggle("muted", Boolean(state.type) && !ofType && !lit && !state.adding);
    typed(node, (lit ?? ofType)?.entity.concept.type ?? piece.type);
    // While a relation is being added, the keyboard reaches the mentions.
    if (state.adding) node.tabIndex = 0;
    else node.removeAttribute("tabindex");
  }
  const stops = [head, ...bridges, tail].map((stop) => stop[0]?.node);
  drawLink(stops.every(Boolean) ? stops : [], symmetric);
  return [stops.at(-1), stops[0] ?? $("text").querySelector(".lit")].filter(Boolean);
}

function highlight({ doc = NO_DOCUMENT, relation, entity }) {
  const pieces = drawPieces(doc);
  drawLegend(doc, state.type);
  if (state.adding || !relation)
    return lightUp(pieces, state.adding ?? (entity >= 0 ? [entity] : []));
  const { head, tail, label } = relation;
  return lightUp(pieces, [head, tail], focusOf(relation), isSymmetric(label));
}

let revealed;

export function drawText(selected) {
  const ends = highlight(selected);
  const place = `${selected.relation?.key} ${selected.doc?.name}`;
  if (place !== revealed && !state.isPointing)
    for (const node of ends) reveal($("reader"), node, 40);
  revealed = place;
}

export function stepMention(step) {
  const mentions = [...$("text").querySelectorAll(".mention:not(.unfound)")];
  const here = mentions.indexOf(document.activeElement);
  mentions.at(here < 0 ? 0 : (here + step) % mentions.length)?.focus();
}

export function startText() {
  new ResizeObserver(() => state.view !== "findings" && highlight(selection())).observe($("text"));
}
