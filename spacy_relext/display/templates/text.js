"use strict";
// Draws one document's text, and lights up a relation in it.

const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);

const HUES = [212, 18, 150, 285, 45, 335, 185, 95, 250];
const hues = new Map(data.types.map((type, rank) => [type, HUES[rank] ?? (rank * 137.5) % 360]));

// Strings become text nodes, never markup.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function typed(node, type) {
  node.classList.add("typed");
  node.style.setProperty("--hue", hues.get(type));
  return node;
}

function fillWith(parent, nodes) {
  const fragment = document.createDocumentFragment();
  for (const node of nodes) fragment.append(node);
  parent.replaceChildren(fragment);
}

const describe = (entity) => [entity.type, entity.id].filter(Boolean).join(" ");

// Cuts the text wherever anything starts or ends, so that mentions may overlap freely.
function cut(doc) {
  // Offsets count code points, and a JavaScript string's indices do not.
  const characters = Array.from(doc.text);
  const spans = doc.entities
    .flatMap((entity, index) => entity.spans.map(([start, end]) => ({ start, end, entity, index })))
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
  if (!piece.spans.length) return node;
  const found = piece.spans.filter((span) => !span.entity.gold);
  const drawn = found.length ? found : piece.spans;
  const innermost = drawn.reduce((a, b) => (b.end - b.start < a.end - a.start ? b : a));
  piece.type = innermost.entity.type;
  node.classList.add("mention");
  node.classList.toggle("unfound", !found.length);
  node.classList.toggle("nested", new Set(drawn.map((s) => `${s.start} ${s.end}`)).size > 1);
  node.title = piece.spans
    .map(({ entity }) => `${entity.gold ? "gold: " : ""}${entity.name} (${describe(entity)})`)
    .join("\n");
  return typed(node, piece.type);
}

// Shows a document, and gives its pieces, each with its `node`.
function drawText(doc) {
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

  const types = [...new Set(doc.entities.map((entity) => entity.type))].sort();
  const legend = types.map((type) => typed(element("span", "", type), type));
  if ($("text").querySelector(".unfound")) legend.push(element("span", "unfound", "gold only"));
  fillWith($("legend"), legend);
  return pieces;
}

// Lights up every mention of `entities`, and draws the link that `focus` describes.
// Gives the node at which the link starts.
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

  $("text").classList.toggle("selecting", entities.length > 0);
  for (const piece of pieces) {
    const lit = piece.spans.find((span) => entities.includes(span.index));
    piece.node.classList.toggle("lit", Boolean(lit));
    piece.node.classList.toggle("focus", ends.has(piece));
    piece.node.classList.toggle("bridge", between.has(piece));
    if (piece.type) typed(piece.node, lit?.entity.type ?? piece.type);
  }
  const stops = [head, ...bridges, tail].map((stop) => stop[0]?.node);
  drawLink(stops.every(Boolean) ? stops : [], symmetric);
  return stops[0] ?? $("text").querySelector(".lit");
}

function drawLink(stops, symmetric) {
  const svg = $("links");
  const origin = svg.getBoundingClientRect();
  const boxes = stops.map((node) => node.getClientRects()[0]).filter(Boolean);
  svg.replaceChildren();
  const draw = (tag, attribute, value) =>
    svg.appendChild(document.createElementNS(svg.namespaceURI, tag)).setAttribute(attribute, value);

  // A link leaves each word on the side that faces the other's line; on one line it arcs above.
  const port = (box, other, share) => {
    const side = other.top >= box.bottom ? 1 : -1;
    const y = (side > 0 ? box.bottom : box.top) - origin.top;
    return { x: box.left + box.width * share - origin.left, y, side };
  };
  const arrow = ({ x, y, side }) =>
    draw("polygon", "points", `${x},${y} ${x - 4},${y + 7 * side} ${x + 4},${y + 7 * side}`);

  boxes.slice(1).forEach((box, position) => {
    const from = port(boxes[position], box, 0.6);
    const to = port(box, boxes[position], 0.4);
    const bend = from.side === to.side ? 12 : Math.max(10, Math.abs(to.y - from.y) * 0.6);
    const controls = `${from.x},${from.y + from.side * bend} ${to.x},${to.y + to.side * bend}`;
    draw("path", "d", `M${from.x},${from.y} C${controls} ${to.x},${to.y}`);
    if (position === boxes.length - 2) arrow(to);
    if (position === 0 && symmetric) arrow(from);
  });
}
