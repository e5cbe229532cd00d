"""Time training until it reaches the tutorial component's best score on CDR's dev abstracts.

Both learn relations alone from the same 850 abstracts, with given entities and the settings of
their own configs. The score is F1 over all gold relations at the best threshold, where the
tutorial scores two entities by their best pair of mentions. Initialisation counts as training
time, and scoring does not.
"""

import argparse
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import product

import numpy
from common import cdr, print_table
from loop import relations_only, training_steps
from peer import add_arguments, load_peer, with_entities
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import load_model_from_config

from spacy_relext import Record, input_doc, to_record
from spacy_relext.training.corpus import make_example

PairScores = dict[tuple[int, int], float]
Scorer = Callable[[Language, Record], PairScores]


def first_tokens(doc: Doc, record: Record) -> list[list[int]]:
    """For each entity, where its mentions start in `doc.ents`."""
    spans = doc.ents
    return [
        [s.start for s in spans if any(s.start_char <= m.start < s.end_char for m in e.mentions)]
        for e in record.entities or ()
    ]


def peer_example(nlp: Language, record: Record) -> Example:
    gold = with_entities(nlp, record)
    starts = first_tokens(gold, record)
    related = {p for r in record.relations or () for p in product(starts[r.head], starts[r.tail])}
    pairs = product([span.start for span in gold.ents], repeat=2)
    gold._.rel = {pair: {"CID": float(pair in related)} for pair in pairs}
    return Example(with_entities(nlp, record), gold)


def peer_scores(nlp: Language, record: Record) -> PairScores:
    doc = nlp(with_entities(nlp, record))
    starts, types = first_tokens(doc, record), [entity.label for entity in record.entities or ()]
    scores = {pair: labels["CID"] for pair, labels in doc._.rel.items()}
    return {
        (h, t): max((scores.get(pair, 0.0) for pair in product(starts[h], starts[t])), default=0.0)
        for h, t in product(range(len(starts)), repeat=2)
        if (types[h], types[t]) == ("Chemical", "Disease")
    }


def our_scores(nlp: Language, record: Record) -> PairScores:
    found = to_record(nlp(input_doc(nlp, record, given_entities=True)))
    return {(r.head, r.tail): r.score or 0.0 for r in found.relations or ()}


def best_f1(nlp: Language, scorer: Scorer, records: Sequence[Record]) -> float:
    gold = [{(r.head, r.tail) for r in record.positive_relations()} for record in records]
    scored = [
        (score, pair in related)
        for record, related in zip(records, gold, strict=True)
        for pair, score in scorer(nlp, record).items()
    ]
    hits = numpy.cumsum([hit for _, hit in sorted(scored, key=lambda item: -item[0])])
    return 200 * (hits / (numpy.arange(len(hits)) + 1 + sum(map(len, gold)))).max()


def checkpoints(
    nlp: Language, examples: list[Example], scorer: Scorer, every: int
) -> Iterator[tuple[float, float]]:
    """Train, and yield the CPU seconds so far with the dev score."""
    dev, start = cdr("dev"), time.process_time()
    for step, averages in enumerate(training_steps(nlp, examples), 1):
        if step % every == 0:
            seconds = time.process_time() - start
            with nlp.use_params(averages):
                score = best_f1(nlp, scorer, dev)
            yield seconds, score
            start = time.process_time() - seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    trained = load_peer(parser.parse_args())
    if not trained:
        parser.error("this benchmark needs --peer and --peer-code")
    train = [record for record in cdr("train") if "source" not in record.meta]
    peer = load_model_from_config(trained.config)
    curve = checkpoints(peer, [peer_example(peer, record) for record in train], peer_scores, 500)
    peer_seconds, goal = max(curve, key=lambda point: point[1])

    ours = relations_only({"components.relation_extractor.threshold": 0.0})
    examples = [make_example(ours, record, given_entities=True) for record in train]
    seconds, score = next(p for p in checkpoints(ours, examples, our_scores, 50) if p[1] >= goal)
    row = [f"{score:.1f} after {seconds:.0f} s", f"{goal:.1f} after {peer_seconds:.0f} s"]
    ratio = f"{peer_seconds / seconds:.1f}x"
    print_table(["Job", "Ours", "Theirs", "Ratio", "Target"], [["Dev F1", *row, ratio, "2x"]])


if __name__ == "__main__":
    main()
