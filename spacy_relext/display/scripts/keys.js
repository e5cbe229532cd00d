// The keyboard.

import { $ } from "./dom.js";
import { relabelByNumber } from "./editing.js";
import { selection } from "./filters.js";
import { evidenceFor, findingsOnShow } from "./findings.js";
import { openEvidence, openView, stepDocument, stepFinding, stepRelation } from "./navigation.js";
import { state, update } from "./state.js";
import { stepMention } from "./text.js";

const ANYWHERE = {
  "/": () => $("search").focus(),
  f: () => openView("findings"),
  d: () => openView("documents"),
};

const AMONG_FINDINGS = {
  ArrowDown: () => stepFinding(1),
  ArrowUp: () => stepFinding(-1),
  Enter: () => {
    const { current } = findingsOnShow();
    if (current) openEvidence(evidenceFor(current)[0]);
  },
  Escape: () => update({ entity: "" }),
};

const AMONG_DOCUMENTS = {
  ArrowDown: () => stepRelation(1),
  ArrowUp: () => stepRelation(-1),
  ArrowRight: () => stepDocument(1),
  ArrowLeft: () => stepDocument(-1),
  Escape: () => update({ doc: selection().doc?.name ?? "", relation: "none" }),
};
for (const node of $("actions").children) AMONG_DOCUMENTS[node.dataset.key] = () => node.click();
for (let number = 1; number <= 9; number++) AMONG_DOCUMENTS[number] = () => relabelByNumber(number);

const WHILE_ADDING = {
  ArrowRight: () => stepMention(1),
  ArrowLeft: () => stepMention(-1),
  Enter: (target) => target.click(),
  Escape: () => update({ adding: null }),
};

function keysInForce() {
  if (state.view === "findings") return AMONG_FINDINGS;
  return state.adding ? WHILE_ADDING : AMONG_DOCUMENTS;
}

function leaveControl(control, key) {
  if (key === "Escape" && control === $("search")) update({ search: "", within: "" });
  $(state.view === "findings" ? "table" : "reader").focus({ preventScroll: true });
}

export function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (document.querySelector("dialog[open], :popover-open")) return;
  if (key === "Enter" && target.matches("button")) return;
  let action = ANYWHERE[key] ?? keysInForce()[key];
  if (target.matches("select, input:not([type=checkbox])")) {
    action = ["Escape", "Enter"].includes(key) && leaveControl;
  }
  if (!action) return;
  event.preventDefault();
  action(target, key);
}
