"""A shard's chunks in a file: for each, a line of JSON and then its bytes."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import astuple
from pathlib import Path

from ..formats import BrokenRecord, Place
from ..formats.common.files import atomic_output
from .chunks import Chunk
from .inputs import Position


def write_part(path: Path, chunks: Iterable[Chunk]) -> None:
    """The file appears whole or not at all, even if two workers write it at once."""
    with atomic_output(path, overwrite=True) as draft, draft.open("wb") as file:
        for data, documents, relations, broken, end in chunks:
            header = [len(data), documents, relations, [astuple(item) for item in broken], end]
            file.write(f"{json.dumps(header)}\n".encode() + data)
        file.flush()
        os.fsync(file.fileno())


def read_part(path: Path) -> Iterator[Chunk]:
    with path.open("rb") as file:
        while line := file.readline():
            size, documents, relations, failures, end = json.loads(line)
            broken = [BrokenRecord(Place(*place), cause) for place, cause in failures]
            yield Chunk(file.read(size), documents, relations, broken, Position(*end))
