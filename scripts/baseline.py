"""Score a pipeline beside the all-candidates baseline, with given entities and from raw text.

The baseline calls every candidate pair related, with the commonest label for its two types in
the training data. From raw text it uses the entities that the pipeline found.
"""

from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import spacy
import typer
from spacy.tokens import Doc

from spacy_relext import Record, Relation, input_doc, read_records, to_record
from spacy_relext.doc.storage import token_offsets
from spacy_relext.inspection.measures import arguments
from spacy_relext.pipeline.extend import extractors
from spacy_relext.pipeline.relation_extractor import RelationExtractor
from spacy_relext.scoring import RelationScores

Triples = Counter[tuple[str, str | None, str]]


def main(
    model: Path,
    train: Path,
    test: Path,
    link: Annotated[
        list[str] | None,
        typer.Option(metavar="HEAD:TAIL", help="Also score the links of these entity types apart."),
    ] = None,
) -> None:
    nlp, golds = spacy.load(model), list(read_records(test))
    extractor = extractors(nlp)[-1]
    triples: Triples = Counter()
    for record in read_records(train):
        for relation, head, tail in arguments(record):
            types = head.label, tail.label
            both_ways = relation.label in extractor.symmetric_labels
            for first, second in {types, types[::-1]} if both_ways else {types}:
                triples[first, relation.label, second] += 1

    print("entities\tlinks\tsystem\tgold\tP\tR\tF1")
    for given in (True, False):
        scores = defaultdict(lambda: RelationScores(symmetric=extractor.symmetric_labels))
        docs = nlp.pipe(input_doc(nlp, gold, given_entities=given) for gold in golds)
        for gold, doc in zip(golds, docs, strict=True):
            systems = {"baseline": all_candidates(extractor, doc, triples), "model": to_record(doc)}
            for types in ("all", *(link or ())):
                for system, predicted in systems.items():
                    pair = between(gold, types), between(predicted, types)
                    scores[types, system].add(*pair, tokens=token_offsets(doc))
        for names, score in scores.items():
            micro = score.micro.to_json()
            shares = [f"{100 * micro[measure]:.1f}" for measure in "prf"]
            print(
                "given" if given else "found", *names, micro["tp"] + micro["fn"], *shares, sep="\t"
            )


def all_candidates(extractor: RelationExtractor, doc: Doc, triples: Triples) -> Record:
    record = to_record(doc)
    entities, labels = record.entities or [], {}
    for window in extractor.propose(doc, record.text, entities):
        for (head, tail), allowed in zip(window.entity_pairs.tolist(), window.allowed, strict=True):
            possible = [extractor.labels[column] for column in allowed.nonzero()[0]]
            counts = [
                triples[entities[head].label, name, entities[tail].label] for name in possible
            ]
            labels[head, tail] = possible[counts.index(max(counts))]
    return replace(record, relations=[Relation(*pair, label) for pair, label in labels.items()])


def between(record: Record, types: str) -> Record:
    kept = [
        r for r, head, tail in arguments(record) if types in ("all", f"{head.label}:{tail.label}")
    ]
    return replace(record, relations=kept)


if __name__ == "__main__":
    typer.run(main)
