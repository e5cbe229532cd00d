"""Time training until it reaches the tutorial component's best score on CDR's dev abstracts.

Both learn relations alone from the same 850 abstracts, with given entities and the settings of
their own configs. The score is F1 over all gold relations at the best threshold, where the
tutorial scores two entities by their best pair of mentions. Initialisation counts as training
time, and scoring does not.
"""

import argparse
import time
from collections.abc import Iterator

from common import cdr, print_table
from loop import relations_only, training_steps
from peer import (
    PairScores,
    Scorer,
    add_arguments,
    f1_by_threshold,
    load_peer,
    peer_example,
    peer_scores,
)
from spacy.language import Language
from spacy.training import Example
from spacy.util import load_model_from_config

from spacy_relext import Record, input_doc, to_record
from spacy_relext.training.corpus import make_example


def our_scores(nlp: Language, record: Record) -> PairScores:
    found = to_record(nlp(input_doc(nlp, record, given_entities=True)))
    return {(r.head, r.tail): r.score or 0.0 for r in found.relations or ()}


def checkpoints(
    nlp: Language, examples: list[Example], scorer: Scorer, every: int
) -> Iterator[tuple[float, float]]:
    """Train, and yield the CPU seconds so far with the dev score."""
    dev, start = cdr("dev"), time.process_time()
    for step, averages in enumerate(training_steps(nlp, examples), 1):
        if step % every == 0:
            seconds = time.process_time() - start
            with nlp.use_params(averages):
                score = max(f1_by_threshold(nlp, scorer, dev).values())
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
