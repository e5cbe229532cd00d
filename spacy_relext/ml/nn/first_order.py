"""First-order scores (Verga, Strubell and McCallum 2018)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .batching import take_each, take_rows
from .bilinear import Bilinear, logsumexp_by_entity, masked
from .pairs import DISTANCE_BUCKETS, PairBatch


class FirstOrderScores(NamedTuple):
    scores: Tensor  # (W, P, R)
    head_shares: Tensor  # (W, P, R, M): each head mention's part of the score, as a logit
    tail_shares: Tensor  # (W, P, R, M)
    mention_scores: Tensor  # (W, M, M, R)


class FirstOrder(nn.Module):
    """s1[r] = logsumexp of A[i, r, j] over the head's mentions i and the tail's mentions j."""

    def __init__(self, *, input_width: int, width: int, labels: int, distances: bool) -> None:
        super().__init__()
        self.bilinear = Bilinear(input_width=input_width, width=width, channels=labels)
        self.distance = nn.Parameter(torch.zeros(DISTANCE_BUCKETS, labels)) if distances else None

    def forward(self, mentions: Tensor, batch: PairBatch) -> FirstOrderScores:
        """mentions (W, M, input width)."""
        bilinear = self.bilinear
        scores = bilinear.from_heads(bilinear.head(mentions), bilinear.tail(mentions)).mT
        if self.distance is not None:
            scores = scores + take_rows(self.distance, batch.distance_buckets)
        head_shares = _shares(scores.transpose(1, 2), batch.heads, batch.tails, batch)
        tail_shares = _shares(scores, batch.tails, batch.heads, batch)
        return FirstOrderScores(head_shares.logsumexp(-1), head_shares, tail_shares, scores)


def best_mentions(first: FirstOrderScores, batch: PairBatch) -> Tensor:
    """Give (W, P, R, 4): start and end of the head and tail mentions that carry each score."""
    heads = first.head_shares.argmax(-1)
    labels = torch.arange(heads.shape[-1], device=heads.device)
    from_head = first.mention_scores.mT.flatten(1, 2)
    rivals = take_each(from_head, (heads * len(labels) + labels).flatten(1)).view_as(
        first.tail_shares
    )
    tails = masked(rivals, _not_owned(batch.tails, batch)).argmax(-1)
    spans = torch.stack([batch.starts, batch.ends], -1)
    found = [take_each(spans, index.flatten(1)) for index in (heads, tails)]
    return torch.cat(found, -1).view(*heads.shape, 4)


def _shares(scores: Tensor, own: Tensor, other: Tensor, batch: PairBatch) -> Tensor:
    """Sum scores (W, other's M, own M, R) over the other entity, for the own entity's mentions."""
    by_entity = logsumexp_by_entity(scores, batch.owners, batch.entity_count)
    return masked(take_each(by_entity.mT, other), _not_owned(own, batch))


def _not_owned(entities: Tensor, batch: PairBatch) -> Tensor:
    return (batch.owners[:, None] != entities[..., None])[:, :, None]
