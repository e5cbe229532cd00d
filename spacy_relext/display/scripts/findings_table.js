// The sortable table of findings.

import { nameNode } from "./colours.js";
import { $, button, element, plural, thousands } from "./dom.js";
import { openEntity } from "./navigation.js";
import { scoreNode } from "./relation_list.js";
import { state, update } from "./state.js";
import { windowed } from "./windowed.js";

const sortButtons = [...$("columns").querySelectorAll("button")];

function findingRow({ key, head, label, tail, documents, score }) {
  const withLink = (concept) => {
    const open = (event) => {
      event.stopPropagation();
      openEntity(concept);
    };
    const link = Object.assign(button("around", open, "◎"), { tabIndex: -1 });
    link.title = link.ariaLabel = `Show the neighbours of ${concept.name}`;
    return [link, nameNode(concept)];
  };
  const cells = [
    withLink(head),
    [label],
    withLink(tail),
    [thousands(documents)],
    [scoreNode(score)],
  ];
  const nodes = cells.map((cell) =>
    Object.assign(element("span", "", ...cell), { role: "gridcell" }),
  );
  const row = element("div", "row finding", ...nodes);
  return Object.assign(row, { role: "row", onclick: () => update({ finding: key }) });
}

const showFindings = windowed($("findings"), 34, findingRow);

export function drawFindingsTable({ findings, current }) {
  for (const { value, parentElement } of sortButtons) {
    parentElement.ariaSort =
      { [value]: "ascending", [`-${value}`]: "descending" }[state.sort] ?? null;
  }
  showFindings(findings, current);
  $("position").textContent = plural(findings.length, "finding");
}

export function startFindingsTable() {
  for (const node of sortButtons) {
    const orders = [node.value, `-${node.value}`];
    // Numbers are wanted highest first.
    if (["documents", "score"].includes(node.value)) orders.reverse();
    node.onclick = () => update({ sort: orders[state.sort === orders[0] ? 1 : 0], finding: "" });
  }
}
