"""The alternatives: spaCy's stock `ner`, and a pipeline of its `rel_component` tutorial."""

import argparse
import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import product
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import import_file, minibatch

from spacy_relext import Record, gold_doc

PairScores = dict[tuple[int, int], float]
Scorer = Callable[[Language, Record], PairScores]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--peer", type=Path, help="a pipeline trained with the tutorial")
    parser.add_argument("--peer-code", type=Path, help="its scripts/custom_functions.py")


def load_peer(arguments: argparse.Namespace) -> Language | None:
    """Call this before loading any other pipeline, so that the tutorial's factory gets its name."""
    if not arguments.peer:
        return None
    if not arguments.peer_code:
        sys.exit("--peer needs --peer-code.")
    sys.path.insert(0, str(arguments.peer_code.resolve().parent.parent))
    import_file("peer_code", arguments.peer_code)
    return spacy.load(arguments.peer)


def with_entities(nlp: Language, record: Record) -> Doc:
    """The tutorial's input: `doc.ents` and nothing else."""
    doc = nlp.make_doc(record.text)
    doc.ents = gold_doc(nlp, record).ents
    return doc


def stock_ner(records: Sequence[Record]) -> Language:
    """Trained just enough to find entities, since its speed depends little on its weights."""
    nlp = spacy.blank("en")
    nlp.add_pipe("ner")
    examples = [Example(nlp.make_doc(record.text), gold_doc(nlp, record)) for record in records]
    optimizer = nlp.initialize(lambda: examples)
    for batch in minibatch(examples, 2):
        nlp.update(batch, sgd=optimizer)
    return nlp


def run(nlp: Language, inputs: Iterable[str | Doc]) -> None:
    for _ in nlp.pipe(inputs, batch_size=64):
        pass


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


def f1_by_threshold(nlp: Language, scorer: Scorer, records: Sequence[Record]) -> dict[float, float]:
    """F1 over all gold relations, at thresholds from 0.01 to 0.99."""
    gold = [{(r.head, r.tail) for r in record.positive_relations()} for record in records]
    scored = [
        (score, pair in related)
        for record, related in zip(records, gold, strict=True)
        for pair, score in scorer(nlp, record).items()
    ]
    kept = {n / 100: [hit for score, hit in scored if score >= n / 100] for n in range(1, 100)}
    return {cut: 200 * sum(hits) / (len(hits) + sum(map(len, gold))) for cut, hits in kept.items()}
