"""`spacy-relext.MixingBatcher.v1`: batches that take only a sample of the extra data."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial

from spacy.training import Example

Batcher = Callable[[Iterable[Example]], Iterator[list[Example]]]


def make_mixing_batcher(words: int = 1500, shares: dict[str, float] | None = None) -> Batcher:
    """Close a batch once it has `words` tokens.

    `shares` maps the `source` in a record's `meta` to the part of those records that an epoch
    uses. So a large, weak source adds variety without drowning a small, good one.
    """
    if not all(0 <= share <= 1 for share in (shares or {}).values()):
        raise ValueError(f"Each of the batcher's `shares` must be from 0 to 1, not {shares}.")
    return partial(_batches, words, shares or {})


def _batches(
    words: int, shares: Mapping[str, float], examples: Iterable[Example]
) -> Iterator[list[Example]]:
    batch: list[Example] = []
    size = 0
    for example in examples:
        source = (example.reference._.relext or {}).get("meta", {}).get("source")
        if random.random() < shares.get(str(source), 1.0):
            batch.append(example)
            size += len(example)
        if size >= words:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
