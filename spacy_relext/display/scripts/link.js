// The arrow over the text, from a head's mention through the bridge to the tail's.

import { $, shape } from "./dom.js";

export function drawLink(stops, symmetric) {
  const svg = $("links");
  const origin = svg.getBoundingClientRect();
  const boxes = stops.map((node) => node.getClientRects()[0]).filter(Boolean);
  svg.replaceChildren();
  const draw = (tag, attribute, value) => svg.append(shape(tag, { [attribute]: value }));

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
