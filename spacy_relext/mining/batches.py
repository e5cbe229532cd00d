"""The units of work: records with their place in the input, and batches of them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..formats import BrokenRecord, Place
from ..records import Record
from ..records.errors import RelextError

BATCH_SIZE = 64
# Ends a batch of long documents early, so that it needs about the memory of one of abstracts.
_CHARACTERS_PER_RECORD = 4_000


class Item(NamedTuple):
    """A record, where it starts, and its number among its file's records."""

    place: Place
    number: int
    record: Record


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
