"""Turn windows into padded tensors."""

from collections.abc import Callable, Sequence
from zlib import crc32

import numpy
import torch

from ...records.ids import local_id, plain_id
from ...relations.candidates import Window
from ...relations.token_layout import END, ENTITY, START
from ..nn.pairs import PairBatch


def make_batch(
    windows: Sequence[Window], first_rows: Sequence[int], device: torch.device
) -> PairBatch:
    """`first_rows` says where each window's document starts among the encoder's vectors."""
    lengths = numpy.array([window.end - window.start for window in windows])
    rows = [first + window.tokens for first, window in zip(first_rows, windows, strict=True)]
    spare = max(len(window.entities) for window in windows)
    mentions = _pad([window.mentions[:, : ENTITY + 1] for window in windows], (0, 0, spare))
    pairs = _pad([window.pairs for window in windows], spare)
    arrays = {
        "token_mask": numpy.arange(lengths.max()) < lengths[:, None],
        "token_rows": _pad(rows),
        "words": _pad([window.layout.words[window.start : window.end] for window in windows]),
        "sentences": _pad([window.sentences for window in windows]),
        "starts": mentions[..., START],
        "ends": mentions[..., END],
        "owners": mentions[..., ENTITY],
        "types": _pad([window.layout.types[window.entities] for window in windows], extra=1),
        "ids": _pad([_id_hashes(window, plain_id) for window in windows], extra=1),
        "local_ids": _pad([_id_hashes(window, local_id) for window in windows], extra=1),
        "heads": pairs[..., 0],
        "tails": pairs[..., 1],
        "pair_rows": numpy.flatnonzero(pairs[..., 0] != spare),
    }
    return PairBatch(
        **{
            name: torch.as_tensor(numpy.ascontiguousarray(array), device=device)
            for name, array in arrays.items()
        }
    )


def id_hash(kb_id: str | None, form: Callable[[str], str] = plain_id) -> int:
    """0 for no id."""
    return crc32(form(kb_id or "").encode(errors="replace"))


def _id_hashes(window: Window, form: Callable[[str], str]) -> numpy.ndarray:
    entities = window.layout.entities
    return numpy.array([id_hash(entities[index].id, form) for index in window.entities.tolist()])


def _pad(
    arrays: list[numpy.ndarray], filler: int | tuple[int, ...] = 0, extra: int = 0
) -> numpy.ndarray:
    shape = len(arrays), max(map(len, arrays)) + extra, *arrays[0].shape[1:]
    padded = numpy.full(shape, filler, "int64")
    for row, array in zip(padded, arrays, strict=True):
        row[: len(array)] = array
    return padded
