// A list of rows of one height, of which only those in sight exist.

import { markCurrent } from "./dom.js";

const SPARE_ROWS = 4;

// Gives the function that shows items, and scrolls to the current one.
export function windowed(pane, rowHeight, drawRow) {
  const body = pane.firstElementChild;
  let items = [];
  let current;
  let drawn;
  body.style.setProperty("--row", `${rowHeight}px`);

  function paint() {
    const first = Math.max(0, Math.floor(pane.scrollTop / rowHeight) - SPARE_ROWS);
    const last = first + Math.ceil(pane.clientHeight / rowHeight) + 2 * SPARE_ROWS;
    if (drawn === `${first} ${last}`) return;
    drawn = `${first} ${last}`;
    const inSight = items.slice(first, last);
    body.style.paddingTop = `${first * rowHeight}px`;
    body.replaceChildren(...inSight.map(drawRow));
    markCurrent(pane.closest("[role]"), body.children[inSight.indexOf(current)]);
  }

  pane.onscroll = paint;
  new ResizeObserver(paint).observe(pane);
  return (newItems, newCurrent) => {
    [items, current, drawn] = [newItems, newCurrent, undefined];
    body.style.height = `${items.length * rowHeight}px`;
    const top = items.indexOf(current) * rowHeight;
    pane.scrollTop = Math.min(top, Math.max(pane.scrollTop, top + rowHeight - pane.clientHeight));
    paint();
  };
}
