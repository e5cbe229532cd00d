"""Relations in abstracts that are typeset in other ways, and that are joined into documents.

python benchmarks/typesetting.py training/cdr/model-best corpus/cdr/test.spacy
"""

import argparse
import random
import re
import textwrap
import unicodedata
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate, batched, islice

import spacy
from spacy.language import Language

from spacy_relext import get_relations, read_records

type Triple = tuple[int, str | None, str | None]

rng = random.Random(0)


def sometimes(pattern: str, replacement: str, share: float) -> Callable[[str], str]:
    return lambda text: re.sub(
        pattern, lambda match: match.expand(replacement) if rng.random() < share else match[0], text
    )


def as_in_a_pdf(text: str) -> str:
    hyphenated = sometimes(r"\b([a-z]{4})([a-z]{4})", "\\1\u00ad\\2", 0.2)(text)
    return hyphenated.replace("fi", "ﬁ").replace("fl", "ﬂ")


CHANGES = {
    "Two spaces between words": sometimes(" ", "  ", 1),
    "Some no-break spaces": sometimes(" ", "\u00a0", 0.2),
    "Some tabs and thin spaces": lambda text: sometimes(" ", "\t", 0.1)(text).replace(
        " =", "\u2009="
    ),
    "U+2010 hyphens": sometimes("-", "\u2010", 1),
    "Dashes, curly quotes, decomposed accents": lambda text: unicodedata.normalize(
        "NFD", text.replace("-", "\u2013").replace("'", "\u2019")
    ),
    "Ligatures and soft hyphens": as_in_a_pdf,
    "Inline tags": sometimes(r"\b[a-z]{6,}\b", r"<i>\g<0></i>", 0.2),
    "Lines wrapped at 52 columns, with CRLF": lambda text: "\r\n".join(textwrap.wrap(text, 52)),
}


def found(nlp: Language, texts: list[str], size: int = 1, joint: str = "") -> set[Triple]:
    """Join `size` texts to a document, and credit a relation to the text of its evidence."""
    triples = set()
    for number, group in enumerate(batched(texts, size, strict=False)):
        ends = list(accumulate(len(text) + len(joint) for text in group))
        for relation in get_relations(nlp(joint.join(group))):
            index = number * size + bisect_right(ends, relation.evidence.head.start_char)
            triples.add((index, relation.head.id, relation.tail.id))
    return triples


def f_score(these: set[Triple], those: set[Triple]) -> float:
    return 200 * len(these & those) / (len(these) + len(those))


def main(pipeline: str, corpus: str, abstracts: int) -> None:
    nlp, records = spacy.load(pipeline), list(islice(read_records(corpus), abstracts))
    texts = [record.text for record in records]
    clean = found(nlp, texts)
    for name, change in CHANGES.items():
        print(f"{name}: agreement {f_score(found(nlp, list(map(change, texts))), clean):.1f}")
    gold = {
        (index, record.entities[relation.head].id, record.entities[relation.tail].id)
        for index, record in enumerate(records)
        for relation in record.positive_relations()
    }
    print(f"Apart: F1 {f_score(clean, gold):.1f}")
    for size, joint in ((2, "\n\n"), (20, "\n")):
        joined = f_score(found(nlp, texts, size, joint), gold)
        share = joined / f_score(clean, gold)
        print(f"{size} joined by {joint!r}: F1 {joined:.1f}, {share:.1%} of apart")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pipeline")
    parser.add_argument("corpus")
    parser.add_argument("--abstracts", type=int, default=200)
    main(**vars(parser.parse_args()))
