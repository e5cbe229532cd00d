// Small tools for drawing. Strings become text nodes, never markup.

export const $ = (id) => document.getElementById(id);
export const thousands = new Intl.NumberFormat("en").format;
export const plural = (n, noun) => `${thousands(n)} ${noun}${n === 1 ? "" : "s"}`;

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

export function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export function button(className, onclick, ...children) {
  return Object.assign(element("button", className, ...children), { onclick });
}

export function fillWith(parent, nodes) {
  const fragment = document.createDocumentFragment();
  for (const node of nodes) fragment.append(node);
  parent.replaceChildren(fragment);
}

// Marks a row as the current one of its list, which keeps the focus.
export function markCurrent(list, row) {
  list.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
  list.ariaActiveDescendantElement = row ?? null;
  if (row) row.ariaSelected = "true";
}

// Unlike scrollIntoView, this never scrolls a notebook around the page.
export function reveal(pane, node, margin = 0) {
  const outer = pane.getBoundingClientRect();
  const inner = node.getBoundingClientRect();
  if (inner.top < outer.top + margin) pane.scrollTop += inner.top - outer.top - margin;
  else if (inner.bottom > outer.bottom - margin) {
    pane.scrollTop += inner.bottom - outer.bottom + margin;
  }
}
