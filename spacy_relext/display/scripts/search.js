// What a query finds: entities by any of their names or their id, or else documents.

import { concepts, documents } from "./data.js";
import { memo } from "./memo.js";

const fold = (text) =>
  text
    .toLowerCase()
    .replace(/\s+/g, " ")
    .trim()
    .replace(/^mesh:/, "");
// For each concept, its names and its id, each between two line breaks.
const vocabulary = concepts.map(
  ({ names, id }) => `\n${[...names, id ?? ""].map(fold).join("\n")}\n`,
);

function conceptsLike(words) {
  const startsWord = new RegExp(`[^\\p{L}\\p{N}]${RegExp.escape(words)}`, "u");
  return concepts
    .filter(
      ({ number }) => vocabulary[number].includes(words) && startsWord.test(vocabulary[number]),
    )
    .sort((a, b) => b.uses - a.uses);
}

function textsWith(words) {
  const pattern = new RegExp(words.split(" ").map(RegExp.escape).join("\\s+"), "i");
  return documents.filter((doc) => pattern.test(doc.name) || pattern.test(doc.text));
}

// Gives the concepts that are `named`, those with most relations first, and the number of
// `similar` ones that an exact name has displaced. With `texts`, those are the result instead.
export const search = memo((query, within) => {
  const words = fold(query);
  if (!words) return { named: [] };
  const isDocument = documents.some((doc) => doc.name.toLowerCase() === words);
  const like = isDocument ? [] : conceptsLike(words);
  if (!like.length || within === "text") return { named: like, texts: textsWith(words) };
  const exact = like.filter(({ number }) => vocabulary[number].includes(`\n${words}\n`));
  const named = exact.length && within !== "names" ? exact : like;
  return { named, similar: like.length - named.length };
});
