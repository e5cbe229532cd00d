"""Plot F1 against speed on CDR's test abstracts, with given entities. Needs matplotlib."""

import argparse
from functools import partial

import spacy
from common import ROOT, cdr, print_table
from matplotlib.figure import Figure
from peer import add_arguments, f1_by_threshold, load_peer, peer_scores, with_entities
from throughput import Contender, seconds

from spacy_relext import evaluate, input_doc

Point = tuple[float, float]


def rate(contender: Contender) -> float:
    seconds(contender, cdr("dev"))
    test = cdr("test")
    return len(test) / seconds(contender, test)


def plot(points: dict[str, Point]) -> Figure:
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, point in points.items():
        axes.scatter(*point, s=60)
        axes.annotate(name, point, xytext=(0, 9), textcoords="offset points", ha="center")
    axes.set(xlabel="Abstracts a second, one thread", ylabel="F1 on CDR, given entities")
    axes.margins(0.2)
    axes.set_xlim(left=0)
    axes.grid(alpha=0.3)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", metavar="NAME=PIPELINE")
    parser.add_argument("--output", default=ROOT / "docs/images/tradeoff.png")
    add_arguments(parser)
    arguments = parser.parse_args()
    points: dict[str, Point] = {}
    if peer := load_peer(arguments):
        speed = rate((peer, partial(with_entities, peer)))
        dev, test = (f1_by_threshold(peer, peer_scores, cdr(name)) for name in ("dev", "test"))
        points["spaCy's tutorial"] = speed, test[max(dev, key=dev.__getitem__)]
    for name, path in (model.split("=", 1) for model in arguments.models):
        nlp = spacy.load(path)
        speed = rate((nlp, partial(input_doc, nlp, given_entities=True)))
        scores = evaluate(nlp, cdr("test"), given_entities=True).by_mention
        points[name] = speed, 100 * scores.micro.f
    rows = ((name, f"{speed:.0f}", f"{f1:.1f}") for name, (speed, f1) in points.items())
    print_table(["Pipeline", "Abstracts a second", "F1"], rows)
    plot(points).savefig(arguments.output, dpi=150)


if __name__ == "__main__":
    main()
