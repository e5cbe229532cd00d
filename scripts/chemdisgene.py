"""ChemDisGene's abstracts as weakly labelled examples of chemical-induced disease."""

import csv
import gzip
from collections.abc import Collection, Iterator
from itertools import product
from pathlib import Path

from spacy_relext import Record, Relation, read_records
from spacy_relext.formats import Report

INDUCES, TREATS = "chem_disease:marker/mechanism", "chem_disease:therapeutic"

IdPair = tuple[str | None, str | None]


def read_abstracts(folder: Path) -> Iterator[Record]:
    """Yield abstracts with chemicals and diseases alone. A therapeutic pair is unrelated."""
    files = [folder / "dev_abstracts.txt.gz", folder / "test_abstracts.txt.gz"]
    for record in read_records(files, report=Report()):
        entities = record.entities or []
        kept = [i for i, entity in enumerate(entities) if entity.label in ("Chemical", "Disease")]
        labels: dict[tuple[int, int], str | None] = {}
        for relation in record.relations or ():
            if relation.label in (INDUCES, TREATS):
                pair = kept.index(relation.head), kept.index(relation.tail)
                labels[pair] = "CID" if relation.label == INDUCES else labels.get(pair)
        record.entities = [entities[index] for index in kept]
        for entity in record.entities:
            entity.id = entity.id and entity.id.removeprefix("MESH:")
        record.relations = [Relation(*pair, label) for pair, label in labels.items()]
        record.partial = ("entities", "relations")
        yield record


def split_of(record: Record) -> str:
    """A sixth of the abstracts is for dev and a sixth for test, by PMID."""
    return ("dev", "test", *["train"] * 4)[int(record.id or 0) % 12 // 2]


def read_known_pairs(folder: Path, excluded_pmids: Collection[str | None]) -> set[IdPair]:
    """The (chemical, disease) ids that CTD lists as induced in any paper but the excluded."""
    with gzip.open(folder / "train_relationships.tsv.gz", "rt", encoding="utf-8") as file:
        return {
            (chemical.removeprefix("MESH:"), disease.removeprefix("MESH:"))
            for pmid, label, disease, chemical in csv.reader(file, delimiter="\t")
            if label == INDUCES and pmid not in excluded_pmids
        }


def mark_unrelated(record: Record, known: Collection[IdPair]) -> Record:
    """Mark as unrelated the unlabelled pairs that CTD knows from no paper at all.

    The other unlabelled pairs stay unknown: a curator may only have passed over them here.
    """
    assert record.entities is not None and record.relations is not None
    labelled = {(relation.head, relation.tail) for relation in record.relations}
    linked = [(index, entity) for index, entity in enumerate(record.entities) if entity.id]
    record.relations += [
        Relation(head, tail, None)
        for (head, chemical), (tail, disease) in product(linked, linked)
        if (chemical.label, disease.label) == ("Chemical", "Disease")
        and (head, tail) not in labelled
        and (chemical.id, disease.id) not in known
    ]
    return record
