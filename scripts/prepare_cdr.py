"""Make the training, dev and test sets of en_relext_cdr, and its tables of MeSH names and paths."""

import argparse
import shutil
from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import chemdisgene
import statements
from mesh_names import write_names

from spacy_relext import Record, read_records, write_records
from spacy_relext.formats import Report

STATEMENTS = Path(__file__).parent.parent / "assets" / "statements"
HELD_OUT_FOR_DEV = 150
TEMPLATE_COPIES, GRAMMAR_STATEMENTS = 4, 14_000
# Without these, a paragraph of separate claims would read as an abstract with no main finding.
PARAGRAPHS, PARAGRAPH_LENGTHS = 2_000, (2, 2, 3, 3, 4, 5, 6, 8, 10)


def prepare(downloads: Path, corpus: Path) -> None:
    (corpus / "cdr").mkdir(parents=True, exist_ok=True)
    write_names(downloads / "mesh", corpus / "mesh_names.tsv")
    shutil.copyfile(downloads / "mesh" / "tree-numbers.tsv", corpus / "mesh_tree.tsv")
    for name, records in _sets(downloads).items():
        write_records(records, corpus / "cdr" / name, report=Report(), overwrite=True)
        print(f"{corpus / 'cdr' / name}: {len(records):,} documents")


def _sets(downloads: Path) -> dict[str, list[Record]]:
    train, dev, test = (
        list(read_records(downloads / f"cdr/CDR_{name}Set.PubTator.txt.gz", report=Report()))
        for name in ("Training", "Development", "Test")
    )
    known = chemdisgene.read_known_pairs(
        downloads / "chemdisgene", excluded_pmids={record.id for record in train + dev + test}
    )
    recent: dict[str, list[Record]] = {"train": [], "dev": [], "test": []}
    for record in chemdisgene.read_abstracts(downloads / "chemdisgene"):
        # An abstract with no label may only be one whose diseases were not curated.
        if record.relations:
            recent[chemdisgene.split_of(record)].append(record)
    # As with CDR, the final model also learns from the abstracts on which settings were chosen.
    weak = (
        chemdisgene.mark_unrelated(deepcopy(record), known)
        for record in recent["train"] + recent["dev"]
    )
    sets = {
        "train.spacy": [
            *train,
            *dev[:-HELD_OUT_FOR_DEV],
            *_from("chemdisgene", weak),
            *_from("statements", statements.expand(STATEMENTS / "train.txt", TEMPLATE_COPIES)),
            *_from("statements", statements.generate(STATEMENTS, GRAMMAR_STATEMENTS)),
            *_from("statements", statements.generate(STATEMENTS, PARAGRAPHS, PARAGRAPH_LENGTHS, 1)),
        ],
        "dev.spacy": dev[-HELD_OUT_FOR_DEV:],
        "test.spacy": test,
    }
    for split in ("dev", "test"):
        # For scoring, every pair that is not listed counts as unrelated.
        sets[f"recent_{split}.jsonl"] = [replace(record, partial=()) for record in recent[split]]
        plain = list(statements.expand(STATEMENTS / f"{split}.txt"))
        sets[f"induces_{split}.jsonl"] = [record for record in plain if record.relations]
        sets[f"denies_{split}.jsonl"] = [record for record in plain if not record.relations]
    return sets


def _from(source: str, records: Iterable[Record]) -> Iterator[Record]:
    """Name the source, by which the batcher samples."""
    return (replace(record, meta=record.meta | {"source": source}) for record in records)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("downloads", type=Path, help="the folder with cdr, chemdisgene and mesh")
    parser.add_argument("corpus", type=Path, help="the folder to write to")
    arguments = parser.parse_args()
    prepare(arguments.downloads, arguments.corpus)
