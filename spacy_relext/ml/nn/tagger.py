"""The network that scores each token's tags for the CRF."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from .batching import encode_in_windows, take_rows
from .dropout import Dropout


class Hints(NamedTuple):
    """What is known about each token besides its vector."""

    matches: Tensor  # (tokens, n): rows that say which known names cover the token, and where
    counts: Tensor  # (tokens, n): how common the word and its parts are in each type's names
    groups: Tensor  # (tokens,): the same number for every use of one word in one document
    definitions: Tensor  # (tokens,): for an abbreviation, its long form's last token; else -1


class TagScorer(nn.Module):
    """vectors + hints → encoder → hidden layer → emissions.

    The hidden layer sees a token's own state, the mean state of the same word over the
    document, and for an abbreviation the state at the end of its long form. One clear use of a
    name thus helps all the others.
    """

    def __init__(
        self,
        *,
        make_encoder: Callable[[], nn.Module] | None,
        window: int,
        input_width: int,
        encoder_widths: tuple[int, int],
        hidden_width: int,
        match_rows: int,
        count_width: int,
        tags: int,
        nesting: int,
    ) -> None:
        super().__init__()
        width, state_width = encoder_widths
        self.window = window
        self.project = nn.Linear(input_width, width) if input_width != width else nn.Identity()
        self.matches = nn.Parameter(torch.randn(match_rows, width) * 0.3)
        self.counts = nn.Linear(count_width, width)
        self.encoder = make_encoder() if make_encoder else None
        self.dropout = Dropout()
        self.hidden = nn.Linear(state_width, 3 * hidden_width)
        self.emit = nn.Linear(hidden_width, tags * nesting)
        # Untrained, it finds nothing, and does not flood the components after it.
        self.emit.bias.data[:nesting] = 3.0
        self.transitions = nn.Parameter(torch.zeros(tags, tags))

    def forward(self, vectors: Tensor, lengths: Sequence[int], hints: Hints) -> Tensor:
        """vectors (tokens, input width), of documents end to end → (levels * tokens, tags)."""
        matches = nn.functional.embedding_bag(hints.matches, self.matches, mode="sum")
        states = self.project(vectors) + matches + self.counts(hints.counts)
        if self.encoder is not None:
            states = encode_in_windows(self.encoder, states, lengths, self.window)
        own, shared, defining = self.hidden(self.dropout(states)).chunk(3, 1)
        uses = torch.bincount(hints.groups, minlength=len(shared)).clamp(min=1)[:, None]
        means = torch.zeros_like(shared).index_add(0, hints.groups, shared) / uses
        defined = (
            take_rows(defining, hints.definitions.clamp(min=0)) * (hints.definitions >= 0)[:, None]
        )
        emissions = self.emit(torch.relu(own + take_rows(means, hints.groups) + defined))
        return emissions.unflatten(1, (len(self.transitions), -1)).movedim(2, 0).flatten(0, 1)
