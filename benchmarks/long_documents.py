"""Measure the cost, accuracy and memory of a CDR pipeline on long documents."""

import argparse
import multiprocessing
from collections.abc import Iterator
from itertools import cycle, islice

import spacy
from common import cdr, cpu_seconds, joined, peak_megabytes, print_table
from peer import run
from spacy.language import Language

from spacy_relext import Record, evaluate, input_doc, set_entities


def costs(nlp: Language, test: list[Record]) -> Iterator[tuple[str, ...]]:
    for given in (True, False):
        apart, apart, whole = (  # The first pass fills the caches for both.
            cpu_seconds(run, nlp, [input_doc(nlp, r, given_entities=given) for r in records])
            for records in (test[:200], test[:200], [joined(test[:200])])
        )
        job = f"200 abstracts, {'given entities' if given else 'raw text'}"
        yield job, f"{apart:.2f} s", f"{whole:.2f} s", f"{whole / apart:.2f}", "at most 2"


def accuracies(nlp: Language, test: list[Record]) -> Iterator[tuple[str, ...]]:
    tens = [joined(test[start : start + 10]) for start in range(0, len(test), 10)]
    for given in (True, False):
        apart, whole = (
            100 * evaluate(nlp, records, given_entities=given).by_mention.micro.f
            for records in (test, tens)
        )
        job = f"F1 by mention in tens, {'given entities' if given else 'raw text'}"
        yield job, f"{apart:.1f}", f"{whole:.1f}", f"{whole / apart:.2f}", "at least 0.9"


def longest_text(model: str, separator: str) -> tuple[float, float]:
    nlp = spacy.load(model)
    text = separator.join(islice(cycle(record.text for record in cdr("test")), 1000))
    return cpu_seconds(nlp, text[: nlp.max_length]), peak_megabytes()


def most_mentions(model: str) -> tuple[float, float]:
    nlp = spacy.load(model)
    doc = nlp.make_doc(" ".join(f"Drug{n} caused illness{n} ." for n in range(5000)))
    types = cycle(["Chemical", "Disease"])
    words = (token for token in doc if token.text.startswith(("Drug", "illness")))
    set_entities(doc, [(t.idx, t.idx + len(t), next(types)) for t in words])
    return cpu_seconds(nlp, doc), peak_megabytes()


def extremes(model: str) -> Iterator[tuple[str, ...]]:
    for name, job, arguments in [
        ("1,000,000 characters in paragraphs", longest_text, (model, "\n\n")),
        ("1,000,000 characters without a break", longest_text, (model, " ")),
        ("10,000 given mentions, two a sentence", most_mentions, (model,)),
    ]:
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            seconds, megabytes = pool.apply(job, arguments)
        yield name, f"{seconds:.1f} s", f"{megabytes:,.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    model = parser.parse_args().model
    nlp, test = spacy.load(model), cdr("test")
    rows = [*costs(nlp, test), *accuracies(nlp, test)]
    print_table(["Measure", "Apart", "As one document", "Ratio", "Target"], rows)
    print_table(["Document", "Time", "Peak memory of the process"], extremes(model))


if __name__ == "__main__":
    main()
