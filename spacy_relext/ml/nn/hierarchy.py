"""A concept hierarchy, such as MeSH's, as tables that a model looks entity ids up in."""

import torch
from torch import Tensor, nn

from .batching import take_rows

PLACES = 6  # The most places in the tree that are kept for one concept.
LEVELS = 3  # The levels from the top whose branches serve as a concept's classes.


class Hierarchy(nn.Module):
    """`ids` holds sorted hashes. A concept has places, each a row of: its number in depth-first
    order, its last descendant's, and those of its top branches. Unused rows are zeros."""

    def __init__(self, concepts: int) -> None:
        super().__init__()
        self.ids: Tensor
        self.places: Tensor
        self.register_buffer("ids", torch.zeros(concepts, dtype=torch.int64))
        self.register_buffer("places", torch.zeros(concepts, PLACES, 2 + LEVELS, dtype=torch.int32))

    def forward(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        """For hashes (W, E), give which is broader than which (W, E, E), and classes (W, E, K)."""
        rows = torch.searchsorted(self.ids, ids).clamp(max=len(self.ids) - 1)
        places = take_rows(self.places, rows) * (self.ids[rows] == ids)[..., None, None]
        first, last = (places[:, :, None, :, None, column] for column in (0, 1))
        other = places[:, None, :, None, :, 0]
        broader = ((first < other) & (other <= last)).flatten(3).any(-1)
        return broader, places[..., 2:].flatten(2).long()
