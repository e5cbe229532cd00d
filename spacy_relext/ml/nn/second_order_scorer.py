"""score = s1 + alpha * s2, with the optional parts around it."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from .attention import MASKED
from .first_order import FirstOrder, best_mentions
from .higher_order import HigherOrder
from .pair_network import PairNetwork
from .pairs import PairBatch, PairScores, mean_over
from .structure import EntityMarks


class SecondOrderScorer(nn.Module):
    def __init__(
        self,
        *,
        input_width: int,
        types: int,
        labels: int,
        width: int,
        alpha: float,
        order: int,
        latent_types: int,
        make_encoder: Callable[[], Any] | None,
        encoder_width: int,
        entity_types: bool,
        structure: bool,
        pool_mentions: bool,
        pair_width: int,
        pair_attention: int,
        between: bool,
    ) -> None:
        super().__init__()
        self.alpha, self.pool_mentions = alpha, pool_mentions
        marked_width = encoder_width or input_width
        resizing = marked_width != input_width
        self.project = nn.Linear(input_width, marked_width) if resizing else nn.Identity()
        marking = entity_types or structure
        # With no encoder to come, large marks would drown what the tokens already say.
        spread = 0.5 if make_encoder else 0.02
        marks = EntityMarks(width=marked_width, types=types, structure=structure, spread=spread)
        self.marks = marks if marking else None
        self.encoder = make_encoder() if make_encoder else None
        sizes = {
            "input_width": self.encoder.output_width if self.encoder else marked_width,
            "labels": labels,
        }
        self.first = FirstOrder(**sizes, width=width, distances=structure)
        self.higher = None
        if order > 1 and (alpha or pair_width):
            self.higher = HigherOrder(**sizes, width=width, order=order, latent_types=latent_types)
        self.pairs = None
        if pair_width:
            self.pairs = PairNetwork(
                **sizes, width=pair_width, attention_blocks=pair_attention, between=between
            )
        self.bias = nn.Parameter(torch.full((labels,), -3.0))

    def forward(self, rows: Tensor, batch: PairBatch) -> PairScores:
        """rows (all documents' tokens, input width)."""
        tokens = self.project(batch.token_vectors(rows))
        if self.marks is not None:
            tokens = tokens + self.marks(batch)
        if self.encoder is not None:
            tokens = self.encoder(tokens, batch.token_mask)
        batch = batch if self.pool_mentions else batch.by_token()
        mentions = mean_over(batch.covers, tokens)
        first = self.first(mentions, batch)
        logits, higher = first.scores + self.bias, None
        if self.higher is not None:
            higher = self.higher(tokens, mentions, batch)
            logits = logits + self.alpha * higher.scores
        if self.pairs is not None:
            context = None
            if higher:
                # A pair with no token outside it has no context.
                weights = higher.token_shares.softmax(-1) * (higher.token_shares > MASKED / 2)
                context = weights @ tokens
            logits = logits + self.pairs(tokens, mentions, context, first, batch)
        if self.training:
            return PairScores(logits)
        chains = [higher.chains] if higher else []
        return PairScores(logits, torch.cat([best_mentions(first, batch), *chains], -1))
