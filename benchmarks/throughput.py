"""Compare a pipeline's speed on CDR's test abstracts with the tutorial's, or with stock `ner`.

Each pipeline warms up on dev abstracts, and sees each test abstract once. They take turns in
slices of 100, so that a change in the machine's pace affects all alike.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import mean

import spacy
from common import cdr, cpu_seconds, joined, print_table
from peer import add_arguments, load_peer, run, stock_ner, with_entities
from spacy.language import Language
from spacy.tokens import Doc

from spacy_relext import Record, input_doc

Contender = tuple[Language, Callable[[Record], str | Doc]]


def seconds(contender: Contender, records: Sequence[Record]) -> float:
    nlp, make_input = contender
    return cpu_seconds(run, nlp, [make_input(record) for record in records])


def rows(contenders: dict[str, Contender]) -> Iterator[tuple[str, ...]]:
    dev, test = cdr("dev"), cdr("test")
    for contender in contenders.values():
        seconds(contender, dev)
    cost = dict.fromkeys(contenders, 0.0)
    for start in range(0, len(test), 100):
        for name, contender in contenders.items():
            cost[name] += seconds(contender, test[start : start + 100]) / len(test)

    def rates(job: str, ours: float, theirs: float, target: str) -> tuple[str, ...]:
        return job, f"{1 / ours:.0f}/s", f"{1 / theirs:.0f}/s", f"{theirs / ours:.2f}x", target

    if "peer" in contenders:
        yield rates("Relations from given entities", cost["given"], cost["peer"], "2x")
        yield rates("Raw text to relations", cost["raw"], cost["ner"] + cost["peer"], "2x")
        long = [joined(test[start : start + 50]) for start in range(0, 250, 50)]
        ours, peer = (
            mean(seconds(contenders[name], [record]) for record in long)
            for name in ("given", "peer")
        )
        ratio = f"{peer / ours:.1f}x"
        yield "50 abstracts as one document", f"{ours:.2f} s", f"{peer:.2f} s", ratio, "10x"
    else:
        yield "Relations from given entities", f"{1 / cost['given']:.0f}/s", "", "", ""
    yield rates("Raw text to relations, against `ner` alone", cost["raw"], cost["ner"], "1.25x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    add_arguments(parser)
    arguments = parser.parse_args()
    peer, given = load_peer(arguments), spacy.load(arguments.model)
    contenders: dict[str, Contender] = {
        "given": (given, partial(input_doc, given, given_entities=True)),
        "raw": (spacy.load(arguments.model), lambda record: record.text),
        "ner": (stock_ner(cdr("dev")), lambda record: record.text),
    }
    if peer:
        contenders["peer"] = peer, partial(with_entities, peer)
    print_table(["Job", "Ours", "Theirs", "Ratio", "Target"], rows(contenders))


if __name__ == "__main__":
    main()
