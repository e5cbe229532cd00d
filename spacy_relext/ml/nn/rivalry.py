"""Correct each pair's score by those of its rivals."""

import torch
from torch import Tensor, nn

from .pairs import PairBatch

KINDS = 6


class Rivalry(nn.Module):
    """A rival shares one entity with a pair, and its other entity is kin to the pair's.

    Kin are any other entity, one listed beside it, and one that is broader or narrower, by the
    hierarchy or by name. So "failure" can yield to "renal failure", and a list can share a label.
    """

    def __init__(self, width: int = 32) -> None:
        super().__init__()
        self.network = nn.Sequential(
            nn.Linear(2 * KINDS + 3, width), nn.ReLU(), nn.Linear(width, 1)
        )
        self.direct = nn.Linear(2 * KINDS + 3, 1, bias=False)
        nn.init.zeros_(self.direct.weight)

    def forward(self, logits: Tensor, kin: Tensor, batch: PairBatch) -> Tensor:
        """logits (W, P, R); kin (W, KINDS, E, E)."""
        count, labels = batch.entity_count, logits.shape[-1]
        odds = logits.sigmoid() * batch.pair_mask[..., None]
        places = (batch.heads * count + batch.tails)[..., None].expand_as(odds)
        grid = odds.new_zeros(len(odds), count * count, labels).scatter(1, places, odds.square())
        grid = grid.mT.unflatten(2, (count, count))[:, :, None]
        sums = torch.cat([kin[:, None] @ grid, grid @ kin[:, None].mT], 2)
        # The root of summed squares is close to the strongest rival, and is a matrix product.
        rivals = (batch.of_pairs(sums.movedim((1, 2), (3, 4))) + 1e-3).sqrt()
        overall = torch.stack([odds.amax(1), odds.sum(1).log1p()], -1)[:, None]
        numbers = torch.cat([rivals, odds[..., None], overall.expand(*odds.shape, 2)], -1)
        return logits + (self.network(numbers) + self.direct(numbers)).squeeze(-1)


def kinship(batch: PairBatch, broader: Tensor | None) -> Tensor:
    """(W, KINDS, E, E): 1 where the second of two entities of one type is kin to the first."""
    last_words = batch.words.gather(1, (batch.ends - 1).clamp(min=0))
    lengths = batch.ends - batch.starts
    shorter = (last_words[:, :, None] == last_words[:, None]) & (
        lengths[:, :, None] < lengths[:, None]
    )
    beside = (batch.token_gaps <= 2) & (batch.sentence_gaps == 0)
    owns = batch.owns[:, None]
    shorter, beside = (owns @ torch.stack([shorter, beside], 1).float() @ owns.mT > 0).unbind(1)
    broader = torch.zeros_like(beside) if broader is None else broader
    others = (batch.types[:, :, None] == batch.types[:, None]) & (batch.counts > 0)[:, None]
    others = others & ~torch.eye(batch.entity_count, dtype=torch.bool, device=others.device)
    kinds = torch.stack([others, beside, broader, broader.mT, shorter, shorter.mT], 1)
    return (kinds & others[:, None]).float()
