// Relations across documents, as `summarize` counts them.

import { verdictOn } from "./corrections.js";
import { isSymmetric } from "./data.js";
import { filtered, isBelow, leastScore } from "./filters.js";
import { memo } from "./memo.js";
import { state } from "./state.js";

const sourceOf = ({ doc }) => doc.id || doc;
const bestFirst = (a, b) => (b.score ?? -Infinity) - (a.score ?? -Infinity) || 0;

// Each finding has its `relations`, the best `score`, and the number of `documents`.
// Documents with one id count once.
const gather = memo(({ relationsIn }) => {
  const least = leastScore();
  const findings = new Map();
  for (const relations of relationsIn.values()) {
    for (const relation of relations) {
      if (relation.kind === "miss" || isBelow(relation, least)) continue;
      if (verdictOn(relation) === false) continue;
      const { finding: key, label, score } = relation;
      const finding = findings.get(key);
      if (finding) {
        finding.relations.push(relation);
        if (bestFirst(relation, finding) < 0) finding.score = score;
      } else {
        let [head, tail] = relation.concepts;
        if (head.number > tail.number && isSymmetric(label)) [head, tail] = [tail, head];
        findings.set(key, { key, head, label, tail, score, documents: 1, relations: [relation] });
      }
    }
  }
  for (const finding of findings.values()) {
    if (finding.relations.length > 1)
      finding.documents = new Set(finding.relations.map(sourceOf)).size;
  }
  return [...findings.values()].sort((a, b) => b.documents - a.documents || bestFirst(a, b));
});

// The best relation of each of a finding's documents, best first.
export function evidenceFor({ relations }) {
  const bySource = Map.groupBy(relations.toSorted(bestFirst), sourceOf);
  return [...bySource.values().map(([best]) => best)];
}

const SORT_KEYS = new Map([
  ["head", (finding) => finding.head.name.toLowerCase()],
  ["label", (finding) => finding.label.toLowerCase()],
  ["tail", (finding) => finding.tail.name.toLowerCase()],
  ["documents", (finding) => finding.documents],
  ["score", (finding) => finding.score ?? -Infinity],
]);

// `order` is a column, with a minus for descending. Ties stay best attested first.
const sortBy = memo((findings, order) => {
  const sign = order.startsWith("-") ? -1 : 1;
  const valueOf = SORT_KEYS.get(order.replace("-", ""));
  if (!valueOf || order === "-documents") return findings;
  return findings
    .map((finding) => [valueOf(finding), finding])
    .sort(([a], [b]) => sign * ((a > b) - (a < b)))
    .map(([, finding]) => finding);
});

export const bestAttested = () => gather(filtered());

export function findingsOnShow() {
  const findings = sortBy(bestAttested(), state.sort);
  return { findings, current: findings.find(({ key }) => key === state.finding) ?? findings[0] };
}
