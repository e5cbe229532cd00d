"""Hold out test documents from a corpus that has no test set: writes rest.jsonl and test.jsonl."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from spacy_relext import Record, read_records, write_records
from spacy_relext.starter import split_records


def main(
    data: list[Path],
    output: Path,
    share: float = 0.2,
    seed: int = 1,
    link: Annotated[
        list[str] | None,
        typer.Option(metavar="HEAD:TAIL", help="Keep only these entity types and their links."),
    ] = None,
) -> None:
    sides = split_records(list(read_records(data)), share, seed)
    for name, records in zip(("rest", "test"), sides, strict=True):
        kept = [only_links(record, link) for record in records] if link else records
        write_records(kept, output / f"{name}.jsonl", overwrite=True)
        print(f"{output / name}.jsonl: {len(kept)} documents")


def only_links(record: Record, links: list[str]) -> Record:
    entities, types = record.entities or [], {name for link in links for name in link.split(":")}
    kept = [index for index, entity in enumerate(entities) if entity.label in types]
    relations = [
        replace(relation, head=kept.index(relation.head), tail=kept.index(relation.tail))
        for relation in record.relations or ()
        if f"{entities[relation.head].label}:{entities[relation.tail].label}" in links
    ]
    return replace(record, entities=[entities[index] for index in kept], relations=relations)


if __name__ == "__main__":
    typer.run(main)
