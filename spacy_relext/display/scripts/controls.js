// The filters above the page, the notes under them, and the totals at its foot.

import { nameNode } from "./colours.js";
import { allLabels, discardCorrections } from "./corrections.js";
import { arrowOf, concepts, fromKey, givenRelations, hasGold, types } from "./data.js";
import { $, button, element, fillWith, plural, thousands } from "./dom.js";
import { downloadCorrections } from "./download.js";
import { filtered, leastScore } from "./filters.js";
import { memo } from "./memo.js";
import { openEntity, openView } from "./navigation.js";
import { pick } from "./picker.js";
import { state, update } from "./state.js";

const NAMES_IN_NOTE = 3;
const kindBoxes = [...$("kinds").querySelectorAll("input")];

function menu(id, all) {
  return memo((options, value) => {
    const names = [...new Set([...options, value])].filter(Boolean).sort();
    fillWith($(id), [new Option(all, ""), ...names.map((name) => new Option(name, name))]);
    $(id).value = value;
  });
}
const drawLabelMenu = menu("label", "All labels");
const drawTypeMenu = menu("type", "All types");

function searchNote({ named, similar, texts }) {
  const toggle = (within, text) => button("link", () => update({ within }), text);
  if (texts) {
    const note = `Documents that hold the text: ${thousands(texts.length)}. `;
    return [note, named.length ? toggle("", "Search the entities instead") : ""];
  }
  const names = named.slice(0, NAMES_IN_NOTE).flatMap((concept, index) => {
    return [index ? ", " : "", button("", () => openEntity(concept), nameNode(concept))];
  });
  const more =
    named.length > NAMES_IN_NOTE ? ` and ${thousands(named.length - NAMES_IN_NOTE)} more` : "";
  const wider = similar ? [toggle("names", `Add ${plural(similar, "similar name")}`), " · "] : [];
  return [
    "Relations of ",
    ...names,
    `${more}. `,
    ...wider,
    toggle("text", "Search the texts instead"),
  ];
}

function drawNotes({ found, entity, counts }) {
  const chip = (name, text) => button("chip", () => update({ [name]: "" }), text, " ✕");
  const notes = state.search.trim() ? [element("span", "", ...searchNote(found))] : [];
  if (entity) notes.push(chip("entity", entity.name));
  if (state.finding && state.view !== "findings") {
    const { head, tail, label } = fromKey(state.finding);
    const text = `${concepts[head]?.name} ${arrowOf(label)} ${concepts[tail]?.name} (${label})`;
    notes.push(chip("finding", text));
  }
  if (counts.below)
    notes.push(element("span", "", `${plural(counts.below, "relation")} below the score.`));
  const verdicts = [...state.corrections.values().flatMap(Object.values)];
  const rejected = verdicts.filter((holds) => !holds).length;
  if (rejected && state.view === "findings") {
    notes.push(element("span", "", `Findings leave out ${plural(rejected, "rejected relation")}.`));
  }
  fillWith($("notes"), notes);
  $("work").hidden = !verdicts.length;
  $("unsaved").hidden = state.isStored;
  $("download").textContent = `Download ${plural(verdicts.length, "correction")}`;
}

function drawTotals({ hit, miss, false_alarm, plain }) {
  const percent = (part, whole) => (whole ? (100 * part) / whole : 0).toFixed(1);
  $("totals").textContent = hasGold
    ? `P ${percent(hit, hit + false_alarm)} · R ${percent(hit, hit + miss)} · ` +
      `F1 ${percent(2 * hit, 2 * hit + miss + false_alarm)}`
    : plural(plain, "relation");
}

export function drawControls() {
  const shown = filtered();
  for (const tab of $("views").children) tab.ariaPressed = tab.value === state.view;
  if ($("search").value !== state.search) $("search").value = state.search;
  drawLabelMenu(allLabels(), state.label);
  drawTypeMenu(types, state.type);
  $("score").value = Math.max(leastScore(), $("score").min);
  $("least").value = $("score").valueAsNumber.toFixed(2);
  for (const box of kindBoxes) {
    box.checked = !state.hide.split(",").includes(box.value);
    box.nextElementSibling.textContent = thousands(shown.counts[box.value]);
  }
  drawNotes(shown);
  drawTotals(shown.counts);
}

export function startControls() {
  const scores = givenRelations.map(({ score }) => score).filter((score) => score !== null);
  $("slider").hidden = !scores.length;
  $("score").max = Math.ceil(scores.reduce((a, b) => Math.max(a, b), 1));
  $("score").min = Math.floor(scores.reduce((a, b) => Math.min(a, b), 0));
  $("kinds").hidden = !hasGold;
  kindBoxes.at(-1).parentElement.hidden = !givenRelations.some(({ why }) => why);

  $("search").oninput = ({ target: { value } }) => {
    update({ search: value, within: value && state.within, finding: "" });
  };
  for (const name of ["label", "type", "score"]) {
    $(name).oninput = ({ target }) => update({ [name]: target.value });
  }
  $("kinds").oninput = () => {
    update({
      hide: kindBoxes
        .filter((box) => !box.checked)
        .map((box) => box.value)
        .join(),
    });
  };
  for (const tab of $("views").children) tab.onclick = () => openView(tab.value);
  $("download").onclick = downloadCorrections;
  $("discard").onclick = () => {
    pick("Discard every correction of these documents?", ["Keep", "Discard"], (answer) => {
      if (answer === "Discard") discardCorrections();
    });
  };
}
