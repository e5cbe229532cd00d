// The corrections as records in which whatever was not reviewed is unknown.

import { onPairOf, relationsOf, verdictOn } from "./corrections.js";
import { documents, isSymmetric, pairOf } from "./data.js";
import { element } from "./dom.js";
import { state } from "./state.js";

// A record can only deny a whole pair, apart from the relations that it lists. So a rejection
// waits until the pair has no relation left that nobody has looked at.
export const mustWait = (rejected) => onPairOf(rejected).some((r) => verdictOn(r) === undefined);

function recordOf(doc) {
  const span = ([start, end]) => ({ start, end });
  const mention = (fragments) => ({
    ...span([fragments[0][0], fragments.at(-1)[1]]),
    ...(fragments.length > 1 && { fragments: fragments.map(span) }),
  });
  const accepted = relationsOf(doc).filter(verdictOn);
  const rejected = relationsOf(doc).filter((r) => verdictOn(r) === false && !mustWait(r));
  const denied = Map.groupBy(rejected, pairOf).values();
  return {
    id: doc.id ?? undefined,
    text: doc.text,
    passages: doc.passages.map(([start, end, kind]) => ({ start, end, kind })),
    entities: doc.entities
      .filter((entity) => !entity.gold)
      .map(({ concept, mentions }) => ({
        id: concept.id ?? undefined,
        label: concept.type,
        mentions: mentions.map(mention),
      })),
    relations: [
      ...accepted.map(({ head, tail, label }) => {
        return { head, tail, label, symmetric: isSymmetric(label) || undefined };
      }),
      ...denied.map(([{ head, tail }]) => ({ head, tail, label: null })),
    ],
    partial: ["entities", "relations"],
  };
}

export function downloadCorrections() {
  const reviewed = documents.filter((doc) => state.corrections.has(doc.digest));
  const lines = reviewed.map((doc) => `${JSON.stringify(recordOf(doc))}\n`);
  const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  Object.assign(element("a", ""), { href, download: "corrections.jsonl" }).click();
}
