// Starts the page. An event updates the state, and then the page is drawn from the state.

import { followAddress } from "./address.js";
import { drawControls, startControls } from "./controls.js";
import { followStorage } from "./corrections.js";
import { drawDocumentList } from "./document_list.js";
import { $ } from "./dom.js";
import { drawActions, startActions } from "./editing.js";
import { drawEvidence } from "./evidence.js";
import { selection } from "./filters.js";
import { findingsOnShow } from "./findings.js";
import { drawFindingsTable, startFindingsTable } from "./findings_table.js";
import { onKey } from "./keys.js";
import { drawNeighbours } from "./neighbours.js";
import { drawRelationList } from "./relation_list.js";
import { onUpdate, state } from "./state.js";
import { drawText, startText } from "./text.js";

function drawPage() {
  $("findings-view").hidden = state.view !== "findings";
  $("documents-view").hidden = state.view === "findings";
  drawControls();
  if (state.view === "findings") {
    const shown = findingsOnShow();
    drawNeighbours(shown.current);
    drawFindingsTable(shown);
    drawEvidence(shown.current);
  } else {
    const selected = selection();
    drawDocumentList(selected);
    drawActions(selected);
    drawText(selected);
    drawRelationList(selected);
  }
}

startControls();
startFindingsTable();
startActions();
startText();
document.onkeydown = onKey;
onUpdate(drawPage);
followStorage();
followAddress();
