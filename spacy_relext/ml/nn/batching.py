"""Sequences of any length and number as padded batches of bounded size."""

from collections.abc import Iterator, Sequence

import numpy
import torch
from torch import Tensor, nn

BATCH_TOKENS = 4096
# Padding below this many tokens costs less than running one more batch.
_FREE_PADDING = 512


def group_by_size(sizes: Sequence[int], limit: int = BATCH_TOKENS) -> Iterator[list[int]]:
    """Group indices so that padding each group to its largest wastes little and fits `limit`."""
    group: list[int] = []
    padding = 0
    for index in sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True):
        largest = sizes[group[0]] if group else 0
        padding += max(largest - sizes[index], 0)
        wasteful = padding > _FREE_PADDING and 3 * sizes[index] < 2 * largest
        if group and (wasteful or largest * (len(group) + 1) > limit):
            yield group
            group, padding = [], 0
        group.append(index)
    if group:
        yield group


def pad_ranges(
    starts: numpy.ndarray, lengths: numpy.ndarray
) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Give row indices (ranges, longest) that lay ranges side by side, and which are real."""
    steps = numpy.arange(lengths.max())
    mask = steps < lengths[:, None]
    return (starts[:, None] + steps) * mask, mask


def encode_in_windows(
    encoder: nn.Module, rows: Tensor, lengths: Sequence[int], window: int
) -> Tensor:
    """Run `encoder(vectors, mask)` over documents whose rows (tokens, width) are concatenated.

    A document longer than `window` is encoded in pieces, each with a margin of context that
    its neighbours also see, so time and memory grow linearly. There must be at least one row.
    """
    pieces = numpy.array(list(_pieces(lengths, window)))
    starts, sizes = pieces[:, 0], pieces[:, 1] - pieces[:, 0]
    outputs, sources = [], []
    for group in group_by_size(sizes.tolist()):
        index, mask = pad_ranges(starts[group], sizes[group])
        kept = mask & (index >= pieces[group, 2:3]) & (index < pieces[group, 3:4])
        vectors = take_rows(rows, torch.as_tensor(index, device=rows.device))
        encoded = encoder(vectors, torch.as_tensor(mask, device=rows.device))
        places = torch.as_tensor(numpy.flatnonzero(kept), device=rows.device)
        outputs.append(take_rows(encoded.flatten(0, 1), places))
        sources.append(index[kept])
    order = numpy.argsort(numpy.concatenate(sources), kind="stable")
    return take_rows(torch.cat(outputs), torch.as_tensor(order, device=rows.device))


def take_rows(rows: Tensor, index: Tensor) -> Tensor:
    """`rows[index]`, with a backward pass that is faster and repeatable on a CPU."""
    return rows.index_select(0, index.flatten()).unflatten(0, index.shape)


def take_each(values: Tensor, index: Tensor) -> Tensor:
    """For `values` (batch, n, ...) and `index` (batch, k), give `values[b, index[b]]`."""
    first_rows = torch.arange(len(values), device=index.device)[:, None] * values.shape[1]
    return take_rows(values.flatten(0, 1), index + first_rows)


def _pieces(lengths: Sequence[int], window: int) -> Iterator[tuple[int, int, int, int]]:
    """Yield the rows that each piece reads (start, end), then those whose output it gives."""
    margin, first = window // 16, 0
    for length in lengths:
        last = first + length
        stride = window if length <= window else window - 2 * margin
        for start in range(first, last, stride):
            end = min(start + stride, last)
            yield max(start - margin, first), min(end + margin, last), start, end
        first = last
