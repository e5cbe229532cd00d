// The filters, the two lists and the keys.

const docs = data.documents;
const allRelations = docs.flatMap((doc) => doc.relations);
const kindBoxes = [...$("kinds").querySelectorAll("input")];
const MARKS = { hit: "✓", miss: "○", false_alarm: "✕" };
const VERDICTS = { hit: "hit", miss: "miss", false_alarm: "false alarm" };

let listed = []; // The documents that pass the filters.
let current; // The document on show.
let pieces = []; // Its text.
let selected; // A relation of it, or the index of an entity.

const plural = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const isSymmetric = (relation) => data.symmetric.includes(relation.label);

function tally(relations) {
  const counts = { hit: 0, miss: 0, false_alarm: 0, plain: 0 };
  for (const relation of relations) counts[relation.shownAs]++;
  return counts;
}

function applyFilters() {
  const least = $("score").valueAsNumber;
  const label = $("label").value;
  const query = $("search").value.trim().toLowerCase();
  const hiddenKinds = kindBoxes.filter((box) => !box.checked).map((box) => box.value);
  const searched = docs.filter((doc) => doc.searchable.includes(query));
  for (const doc of searched) {
    for (const relation of doc.relations) {
      // A hit that falls below the slider is a gold relation again, and missed.
      const dropped = relation.score !== null && relation.score < least;
      const fallen = relation.kind === "hit" ? "miss" : null;
      relation.shownAs = dropped ? fallen : (relation.kind ?? "plain");
    }
    doc.counted = doc.relations.filter((r) => r.shownAs && (!label || r.label === label));
    doc.visible = doc.counted.filter(
      (r) => !hiddenKinds.length || (r.kind && !hiddenKinds.includes(r.shownAs)),
    );
  }
  listed = label || hiddenKinds.length ? searched.filter((doc) => doc.visible.length) : searched;

  $("least").value = least.toFixed(2);
  drawTotals(searched.flatMap((doc) => doc.counted));
  drawDocuments();
  if (!listed.includes(current)) return open(listed[0]);
  drawRelations();
  select(current.visible.includes(selected) ? selected : undefined);
}

function drawTotals(relations) {
  const counts = tally(relations);
  const { hit, miss, false_alarm } = counts;
  const percent = (part, whole) => (whole ? (100 * part) / whole : 0).toFixed(1);
  for (const box of kindBoxes) {
    box.nextElementSibling.textContent = counts[box.value].toLocaleString("en");
  }
  $("totals").textContent = data.hasGold
    ? `P ${percent(hit, hit + false_alarm)} · R ${percent(hit, hit + miss)} · ` +
      `F1 ${percent(2 * hit, 2 * hit + miss + false_alarm)}`
    : plural(relations.length, "relation");
}

function drawDocuments() {
  const shown = new Set(listed);
  for (const doc of docs) doc.row.hidden = !shown.has(doc);
  for (const doc of listed) {
    const counts = Object.entries(tally(doc.visible)).filter(([, count]) => count);
    // Rewriting thousands of unchanged rows would make the slider lag.
    if (doc.drawn === String(counts)) continue;
    doc.drawn = String(counts);
    const badges = counts.map(([kind, count]) => element("span", kind, MARKS[kind] ?? "", count));
    fillWith(doc.row.querySelector(".counts"), badges);
  }
}

function row(onClick, ...children) {
  const button = element("button", "row", ...children);
  button.tabIndex = -1;
  button.onclick = onClick;
  return button;
}

function relationRow(relation) {
  const [head, tail] = [relation.head, relation.tail].map((index) => {
    const entity = current.entities[index];
    const node = typed(element("bdi", "argument", entity.name), entity.type);
    node.title = describe(entity);
    return entity.spans.length ? [node] : [node, element("span", "faint", " (not in the text)")];
  });
  const arrow = element("span", "faint", isSymmetric(relation) ? " ↔ " : " → ");
  const details = element("span", "details", element("span", "", relation.label));
  if (relation.score !== null) {
    const meter = element("span", "meter");
    meter.style.setProperty("--score", `${100 * relation.score}%`);
    details.append(element("span", "", meter, relation.score.toFixed(2)));
  }
  const kind = relation.shownAs;
  const verdict = kind in MARKS ? `${MARKS[kind]} ${VERDICTS[kind]}` : "";
  relation.row = row(
    () => select(relation),
    element("span", "pair", ...head, arrow, ...tail),
    details,
    element("span", `verdict ${kind}`, verdict),
  );
  return relation.row;
}

function drawRelations() {
  const rows = (current?.visible ?? []).map(relationRow);
  let notice = "";
  if (!current) notice = docs.length ? "No document passes the filters." : "No documents.";
  else if (!current.relations.length) notice = "No relations.";
  else if (!rows.length) notice = "No relation passes the filters.";
  else if (data.hasGold && !current.judged) notice = "No gold relations to compare with.";
  fillWith($("relations"), notice ? [element("p", "faint", notice), ...rows] : rows);
  $("position").textContent = current
    ? `${(listed.indexOf(current) + 1).toLocaleString("en")} of ${plural(listed.length, "document")}`
    : "";
}

// Makes a row its list's current one, and the only one that Tab stops at.
function markCurrent(list, node) {
  for (const other of list.querySelectorAll('[tabindex="0"]')) {
    other.tabIndex = -1;
    other.ariaCurrent = null;
  }
  const stop = node ?? list.querySelector(".row:not([hidden])");
  if (stop) stop.tabIndex = 0;
  if (!node) return;
  node.ariaCurrent = "true";
  reveal(list, node);
}

// Unlike scrollIntoView, this never scrolls a notebook around the page.
function reveal(pane, node, margin = 0) {
  const outer = pane.getBoundingClientRect();
  const inner = node.getBoundingClientRect();
  if (inner.top < outer.top + margin) pane.scrollTop += inner.top - outer.top - margin;
  else if (inner.bottom > outer.bottom - margin) {
    pane.scrollTop += inner.bottom - outer.bottom + margin;
  }
}

function open(doc, position = 0) {
  current = doc;
  $("name").textContent = doc?.name ?? "";
  pieces = drawText(doc ?? { text: "", entities: [], relations: [], passages: [] });
  $("reader").scrollTop = $("relations").scrollTop = 0;
  markCurrent($("documents"), doc?.row);
  drawRelations();
  select(doc?.visible.at(position));
}

function highlight() {
  if (typeof selected !== "object") return lightUp(pieces, selected === undefined ? [] : [selected]);
  return lightUp(pieces, [selected.head, selected.tail], selected.focus, isSymmetric(selected));
}

function select(target) {
  selected = target;
  markCurrent($("relations"), target?.row);
  const start = highlight();
  if (start && typeof target === "object") {
    // Both ends come into view if they fit, and otherwise the head.
    for (const node of [...$("text").querySelectorAll(".focus"), start]) {
      reveal($("reader"), node, 40);
    }
  }
}

// Clicking a mention steps through its entity's relations.
function selectAt(node) {
  const indices = pieces.find((piece) => piece.node === node)?.spans.map((span) => span.index) ?? [];
  const own = (current?.visible ?? []).filter((r) => [r.head, r.tail].some((i) => indices.includes(i)));
  selected = own[(own.indexOf(selected) + 1) % own.length] ?? indices[0];
  markCurrent($("relations"), selected?.row);
  highlight();
}

function stepDocument(step) {
  const doc = listed[listed.indexOf(current) + step];
  if (doc) open(doc);
  return current?.row;
}

// Past a document's last relation come those of the next document that has any.
function stepRelation(step) {
  if (!current) return undefined;
  const position = current.visible.indexOf(selected);
  const relation = current.visible[position < 0 ? 0 : position + step];
  const here = listed.indexOf(current);
  const onward = step > 0 ? listed.slice(here + 1) : listed.slice(0, here).reverse();
  const doc = onward.find((other) => other.visible.length);
  if (relation) select(relation);
  else if (doc) open(doc, step > 0 ? 0 : -1);
  return selected?.row;
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const inControl = event.target.matches("select, input:not([type=checkbox])");
  if (inControl && (event.key === "Escape" || event.key === "Enter")) {
    return $("reader").focus({ preventScroll: true });
  }
  const action = {
    ArrowDown: () => stepRelation(1),
    ArrowUp: () => stepRelation(-1),
    ArrowRight: () => stepDocument(1),
    ArrowLeft: () => stepDocument(-1),
    Escape: () => select(undefined),
    "/": () => $("search"),
  }[event.key];
  if (inControl || !action) return;
  event.preventDefault();
  action()?.focus({ preventScroll: true });
}

function start() {
  docs.forEach((doc, index) => {
    doc.name = doc.id ?? `Document ${index + 1}`;
    doc.searchable = [doc.id, doc.text, ...doc.entities.map((e) => e.id)].join("\n").toLowerCase();
    doc.row = row(
      () => open(doc),
      element("span", "name", doc.name),
      element("span", "counts"),
      element("span", "opening", doc.text.slice(0, 120)),
    );
  });
  fillWith($("documents"), docs.map((doc) => doc.row));
  $("documents").hidden = $("search").hidden = docs.length < 2;
  $("kinds").hidden = !data.hasGold;

  for (const label of [...new Set(allRelations.map((r) => r.label))].sort()) {
    $("label").append(new Option(label, label));
  }
  const scores = allRelations.map((r) => r.score).filter((score) => score !== null);
  $("slider").hidden = !scores.length;
  $("score").max = Math.ceil(scores.reduce((a, b) => Math.max(a, b), 1));
  $("score").value = $("score").min = Math.floor(scores.reduce((a, b) => Math.min(a, b), 0));

  document.querySelector("header").oninput = applyFilters;
  document.onkeydown = onKey;
  $("text").onclick = (event) => selectAt(event.target);
  new ResizeObserver(highlight).observe($("text"));
  applyFilters();
}

start();
