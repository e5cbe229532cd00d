"""Scores between a head and a tail position, and their sums over an entity."""

import torch
from torch import Tensor, nn

from .attention import MASKED
from .batching import take_each
from .dropout import Dropout


class Bilinear(nn.Module):
    """score[i, c, j] = head(x[i]) . L[c] . tail(x[j]), with a two-layer network for each role."""

    def __init__(self, *, input_width: int, width: int, channels: int) -> None:
        super().__init__()
        self.head = _role_network(input_width, width)
        self.tail = _role_network(input_width, width)
        self.weight = nn.Parameter(torch.randn(channels, width, width) / width)

    def from_heads(self, heads: Tensor, others: Tensor) -> Tensor:
        """Role vectors (W, I, width) and (W, J, width) to scores (W, I, channels, J)."""
        return _product(heads, self.weight, others)

    def from_tails(self, tails: Tensor, others: Tensor) -> Tensor:
        """The same with the tail first, so that the few vectors meet `L`, not the many."""
        return _product(tails, self.weight.mT, others)


def logsumexp_by_entity(scores: Tensor, owners: Tensor, entity_count: int) -> Tensor:
    """Reduce scores (W, M, ...) to (W, E, ...) over the mentions of each entity."""
    index = owners.view(*owners.shape, *[1] * (scores.dim() - 2)).expand_as(scores)
    empty = scores.new_zeros(len(scores), entity_count, *scores.shape[2:])
    peaks = empty.scatter_reduce(1, index, scores.detach(), "amax", include_self=False)
    sums = empty.scatter_add(1, index, (scores - take_each(peaks, owners)).exp())
    # Only padding entities have an empty sum.
    return peaks + sums.clamp(min=0.5).log()


def masked(scores: Tensor, excluded: Tensor) -> Tensor:
    return scores.masked_fill(excluded, MASKED)


def _role_network(input_width: int, width: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(input_width, width), nn.ReLU(), nn.Linear(width, width), Dropout()
    )


def _product(few: Tensor, weight: Tensor, many: Tensor) -> Tensor:
    mapped = torch.einsum("wid,cde->wice", few, weight)
    return (mapped.flatten(1, 2) @ many.mT).unflatten(1, mapped.shape[1:3])
