"""Turn windows into padded tensors."""

from collections.abc import Sequence
from zlib import crc32

import numpy
import torch

from ...relations.candidates import Window
from ...relations.token_layout import END, ENTITY, START
from ..nn.batching import pad_ranges
from ..nn.pairs import PairBatch


def make_batch(
    windows: Sequence[Window], first_rows: Sequence[int], device: torch.device
) -> PairBatch:
    """`first_rows` says where each window's tokens start among the encoder's vectors."""
    lengths = numpy.array([window.end - window.start for window in windows])
    token_rows, token_mask = pad_ranges(numpy.array(first_rows), lengths)
    spare = max(len(window.entities) for window in windows)
    mentions = _pad([window.mentions[:, : ENTITY + 1] for window in windows], (0, 0, spare))
    pairs = _pad([window.pairs for window in windows], spare)
    arrays = {
        "token_mask": token_mask,
        "token_rows": token_rows,
        "words": _pad([window.layout.words[window.start : window.end] for window in windows]),
        "sentences": _pad([window.sentences for window in windows]),
        "starts": mentions[..., START],
        "ends": mentions[..., END],
        "owners": mentions[..., ENTITY],
        "types": _pad([window.layout.types[window.entities] for window in windows], extra=1),
        "ids": _pad([_id_hashes(window) for window in windows], extra=1),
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


def id_hash(kb_id: str | None) -> int:
    """0 for no id. Sources differ in whether they write "MESH:D008094" or "D008094"."""
    return crc32((kb_id or "").rpartition(":")[2].encode(errors="replace"))


def _id_hashes(window: Window) -> numpy.ndarray:
    entities = window.layout.entities
    return numpy.array([id_hash(entities[index].id) for index in window.entities.tolist()])


def _pad(
    arrays: list[numpy.ndarray], filler: int | tuple[int, ...] = 0, extra: int = 0
) -> numpy.ndarray:
    shape = len(arrays), max(map(len, arrays)) + extra, *arrays[0].shape[1:]
    padded = numpy.full(shape, filler, "int64")
    for row, array in zip(padded, arrays, strict=True):
        row[: len(array)] = array
    return padded
