"""Entity types and document structure, as vectors to add to the tokens."""

import torch
from torch import Tensor, nn

from .batching import take_rows
from .pairs import PairBatch, mean_over

_COUNT_STEPS = (1.0, 2.0, 3.0, 4.0, 6.0, 9.0)
_SENTENCES = 5


class EntityMarks(nn.Module):
    """Marks each mention's tokens with its entity's type.

    With `structure`, also with the entity's number of mentions, its rank among those of its type
    and whether it is in the first sentence; and every token with its sentence's place from the
    start and from the end.
    """

    def __init__(self, *, width: int, types: int, structure: bool, spread: float) -> None:
        """The structure's vectors start with the deviation `spread`."""
        super().__init__()
        self.structure = structure
        self.entity_type = _table(types, width, 0.5)
        if structure:
            self.count = _table(len(_COUNT_STEPS) + 1, width, spread)
            self.prominence = _table(4, width, spread)
            self.from_start = _table(_SENTENCES, width, spread)
            self.from_end = _table(_SENTENCES, width, spread)

    def forward(self, batch: PairBatch) -> Tensor:
        """Give (W, N, width)."""
        entities = take_rows(self.entity_type, batch.types)
        if not self.structure:
            return mean_over(batch.inside.mT.float(), entities)
        counts = torch.bucketize(batch.counts, batch.counts.new_tensor(_COUNT_STEPS))
        opening = (batch.owns * (batch.mention_sentences == 0)[:, None]).amax(-1).long()
        leading = batch.counts == rival_counts(batch).amax(-1)
        entities = entities + take_rows(self.count, counts)
        entities = entities + take_rows(self.prominence, 2 * opening + leading)
        from_start = batch.sentences.clamp(max=_SENTENCES - 1)
        from_end = (batch.last_sentence - batch.sentences).clamp(max=_SENTENCES - 1)
        places = (self.from_start[:, None] + self.from_end).flatten(0, 1)
        places = take_rows(places, from_start * _SENTENCES + from_end)
        return places + mean_over(batch.inside.mT.float(), entities)


def rival_counts(batch: PairBatch) -> Tensor:
    """(W, E, E): for each entity, the mention counts of those of its type, itself included."""
    return batch.counts[:, None] * (batch.types[:, None] == batch.types[:, :, None])


def _table(rows: int, width: int, spread: float) -> nn.Parameter:
    return nn.Parameter(torch.randn(rows, width) * spread)
