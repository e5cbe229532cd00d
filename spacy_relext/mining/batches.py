"""The units of work: a batch of records goes to a worker, and a chunk of output comes back."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..formats import BrokenRecord, Place
from ..records import Record
from ..records.errors import RelextError
from ..records.json_form import Json

BATCH_SIZE = 64
# Ends a batch of long documents early, so that it needs about the memory of one of abstracts.
_CHARACTERS_PER_RECORD = 4_000


class Item(NamedTuple):
    """A record, where it starts, and its number among its file's records."""

    place: Place
    number: int
    record: Record


class Position(NamedTuple):
    """After `items` records of a shard, broken ones included. A pipe's have a `checksum`."""

    shard: int = 0
    items: int = 0
    checksum: int = 0


class Batch(NamedTuple):
    """A shard's last batch has no items, and as `notes` the readers' `Report` on the shard."""

    items: list[Item | BrokenRecord]
    end: Position
    notes: Json | None = None


class Chunk(NamedTuple):
    """A batch's results, ready to be appended to those of the batches before it."""

    data: bytes
    documents: int
    relations: int
    broken: list[BrokenRecord]
    end: Position
    notes: Json | None


def batched(items: Iterable[Item | BrokenRecord], size: int) -> Iterator[list[Item | BrokenRecord]]:
    """Cut a stream into batches. Starting again after any batch gives the same later ones."""
    if size < 1:
        raise RelextError(f"The batch size must be at least 1, not {size}.")
    batch: list[Item | BrokenRecord] = []
    characters = 0
    for item in items:
        batch.append(item)
        characters += len(item.record.text) if isinstance(item, Item) else 0
        if len(batch) == size or characters >= size * _CHARACTERS_PER_RECORD:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
