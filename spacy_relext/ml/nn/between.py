"""What lies between the two nearest mentions of a pair."""

import torch
from torch import Tensor, nn

from .batching import take_each, take_rows
from .bilinear import masked
from .dropout import Dropout
from .pairs import PairBatch

_GAP_STEPS = (0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32)


class Between(nn.Module):
    """The maximum over the tokens between the mentions, and their number, for each order."""

    def __init__(self, *, input_width: int, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(input_width, width)
        self.mix = nn.Linear(width, 2 * width)
        self.gaps = nn.Parameter(torch.randn(2 * (len(_GAP_STEPS) + 1), width) * 0.1)
        self.dropout = Dropout()

    def forward(self, tokens: Tensor, batch: PairBatch) -> Tensor:
        """tokens (W, N, input width) to (W, P, width)."""
        head_start, head_end, tail_start, tail_end = nearest_mentions(batch).unbind(-1)
        starts, ends = torch.minimum(head_end, tail_end), torch.maximum(head_start, tail_start)
        peaks = range_maxima(self.project(self.dropout(tokens)), starts, ends)
        in_order = head_start <= tail_start
        gaps = torch.bucketize(ends - starts, starts.new_tensor(_GAP_STEPS))
        forwards, backwards = self.mix(peaks).chunk(2, -1)
        return forwards.where(in_order[..., None], backwards) + take_rows(
            self.gaps, 2 * gaps + in_order
        )


def range_maxima(values: Tensor, starts: Tensor, ends: Tensor) -> Tensor:
    """Give (W, K, C): the maxima of values (W, N, C) over ranges (W, K), or 0 if one is empty.

    Two stretches whose length is a power of two cover any range, so the cost is N log N + K.
    """
    length, levels = values.shape[1], [values]
    while 2 * (step := 2 ** (len(levels) - 1)) <= length:
        levels.append(torch.maximum(levels[-1], levels[-1].roll(-step, 1)))
    level = torch.frexp((ends - starts).clamp(min=1).float()).exponent.long() - 1
    table = torch.cat(levels, 1)
    left, right = (
        take_each(table, level * length + place.clamp(0, length - 1))
        for place in (starts, ends - 2**level)
    )
    return torch.maximum(left, right) * (ends > starts)[..., None]


def nearest_mentions(batch: PairBatch) -> Tensor:
    """(W, P, 4): start and end of each pair's head and tail mentions with the least gap."""
    nearness, strangers = -batch.token_gaps.float(), batch.owns == 0
    index = batch.owners[..., None].expand_as(nearness)
    to_entities = torch.zeros_like(batch.owns).scatter_reduce(
        1, index, nearness, "amax", include_self=False
    )
    heads = masked(take_each(to_entities, batch.tails), take_each(strangers, batch.heads)).argmax(2)
    tails = masked(take_each(nearness, heads), take_each(strangers, batch.tails)).argmax(2)
    spans = torch.stack([batch.starts, batch.ends], -1)
    return torch.cat([take_each(spans, heads), take_each(spans, tails)], -1)
