"""A padded batch of windows: what every pair scorer reads, and what it returns.

Shapes are written with W windows, N tokens, M mentions, E entities, P pairs and R labels.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor

from .batching import take_each, take_rows

# Distances are told apart exactly when short, and by ratio when long.
_TOKEN_STEPS = (0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128)
_SENTENCE_STEPS = (0, 1, 2, 3, 5)
DISTANCE_BUCKETS = 2 * (len(_TOKEN_STEPS) + 1 + len(_SENTENCE_STEPS))


@dataclass
class PairBatch:
    """Padding mentions and pairs all point to one spare entity, the last."""

    token_mask: Tensor  # (W, N)
    token_rows: Tensor  # (W, N): each token's row among the encoder's vectors
    words: Tensor  # (W, N): hashes
    sentences: Tensor  # (W, N): counted from 0 in each window; padding has 0
    starts: Tensor  # (W, M)
    ends: Tensor  # (W, M): padding has an empty span
    owners: Tensor  # (W, M): each mention's entity
    types: Tensor  # (W, E)
    ids: Tensor  # (W, E): hashes, 0 for none
    local_ids: Tensor  # (W, E): the same without namespaces
    heads: Tensor  # (W, P)
    tails: Tensor  # (W, P)
    pair_rows: Tensor  # (pairs,): the places in W * P that are not padding

    @property
    def entity_count(self) -> int:
        return self.types.shape[1]

    @cached_property
    def pair_mask(self) -> Tensor:
        return self.heads != self.entity_count - 1

    @cached_property
    def positions(self) -> Tensor:
        return torch.arange(self.words.shape[1], device=self.words.device)

    @cached_property
    def covers(self) -> Tensor:
        """(W, M, N): 1 on each mention's tokens."""
        return self.tokens_from(self.starts, self.ends)

    @cached_property
    def owns(self) -> Tensor:
        """(W, E, M): 1 for each entity's mentions."""
        entities = torch.arange(self.entity_count, device=self.owners.device)[:, None]
        return ((self.owners[:, None] == entities) & (self.ends > 0)[:, None]).float()

    @cached_property
    def inside(self) -> Tensor:
        """(W, E, N): true on each entity's tokens."""
        return self.owns @ self.covers > 0

    @cached_property
    def counts(self) -> Tensor:
        """(W, E): each entity's number of mentions."""
        return self.owns.sum(-1)

    @cached_property
    def last_sentence(self) -> Tensor:
        """(W, 1)."""
        return self.sentences.amax(1, keepdim=True)

    @cached_property
    def mention_sentences(self) -> Tensor:
        """(W, M)."""
        return self.sentences.gather(1, self.starts)

    @cached_property
    def token_gaps(self) -> Tensor:
        """(W, M, M): the number of tokens between two mentions."""
        after = self.starts[:, None] - self.ends[:, :, None]
        return torch.maximum(after, after.mT).clamp(min=0)

    @cached_property
    def sentence_gaps(self) -> Tensor:
        """(W, M, M): the number of sentence breaks between two mentions."""
        return (self.mention_sentences[:, None] - self.mention_sentences[:, :, None]).abs()

    @cached_property
    def in_order(self) -> Tensor:
        """(W, M, M): whether the first of two mentions comes first."""
        return self.starts[:, :, None] <= self.starts[:, None]

    @cached_property
    def distance_buckets(self) -> Tensor:
        """(W, M, M): order, with distance in tokens within a sentence and in sentences beyond."""
        tokens = torch.bucketize(self.token_gaps, self.starts.new_tensor(_TOKEN_STEPS))
        sentences = torch.bucketize(self.sentence_gaps, self.starts.new_tensor(_SENTENCE_STEPS))
        return 2 * torch.where(sentences > 0, len(_TOKEN_STEPS) + sentences, tokens) + self.in_order

    def tokens_from(self, starts: Tensor, ends: Tensor) -> Tensor:
        """For spans (W, K), give (W, K, N) with 1 on their tokens."""
        return ((self.positions >= starts[..., None]) & (self.positions < ends[..., None])).float()

    def token_vectors(self, rows: Tensor) -> Tensor:
        return take_rows(rows, self.token_rows)

    def of_pairs(self, values: Tensor) -> Tensor:
        """Pick (W, P, ...) out of values for all ordered pairs of entities (W, E, E, ...)."""
        return take_each(values.flatten(1, 2), self.heads * self.entity_count + self.tails)

    def sum_over_mention_pairs(self, values: Tensor) -> Tensor:
        """Add up values (W, M, M, C) over each pair's head and tail mentions: (W, P, C)."""
        owns = self.owns[:, None]
        return self.of_pairs((owns @ values.movedim(-1, 1) @ owns.mT).movedim(1, -1))

    def unpadded(self, values: Tensor) -> Tensor:
        """(W, P, ...) to (pairs, ...)."""
        return take_rows(values.flatten(0, 1), self.pair_rows)

    def by_token(self) -> PairBatch:
        """The same batch with each distinct token of an entity as a mention of its own."""
        inside, length = self.inside.flatten(1), self.words.shape[1]
        places = inside.byte().argsort(dim=1, descending=True, stable=True)
        places = places[:, : int(inside.sum(1).max())]
        real = inside.gather(1, places)
        starts = places % length * real
        owners = torch.where(real, places // length, self.entity_count - 1)
        return replace(self, starts=starts, ends=starts + real, owners=owners)


class PairScores(NamedTuple):
    """`evidence` has, for each pair and label, the head mention's start and end, the tail
    mention's, and then the bridge tokens, which are -1 where there is none."""

    logits: Tensor  # (W, P, R)
    evidence: Tensor | None = None  # (W, P, R, 4 + bridge tokens)


def mean_over(selection: Tensor, vectors: Tensor) -> Tensor:
    """Average vectors (W, N, width) over each row of `selection` (W, K, N); zeros if empty."""
    return selection @ vectors / selection.sum(-1, keepdim=True).clamp(min=1)
