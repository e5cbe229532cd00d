"""The alternatives: spaCy's stock `ner`, and a pipeline of its `rel_component` tutorial."""

import argparse
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import import_file, minibatch

from spacy_relext import Record, gold_doc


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
