"""Scores through context tokens (Singh and Bhatia 2019), factorised by entity.

    U[e, c, k] = logsumexp of B[i, c, k] over the mentions i of e; masked where k is in e
    V[e, c, k] = logsumexp of B[k, c, j] over the mentions j of e; masked where k is in e
    s2[head, c, tail] = logsumexp of U[head, c, k] + V[tail, c, k] over k

Each higher order first moves U one token on, by a log-space product with B. So a chain's first
token lies outside the head and its last outside the tail.
"""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor, nn

from .attention import MASKED
from .batching import take_each
from .bilinear import Bilinear, logsumexp_by_entity, masked
from .pairs import PairBatch

# Sums are taken directly, this many terms at a time: products of exponentials would underflow.
_CHUNK_TERMS = 2**21


class HigherOrderScores(NamedTuple):
    scores: Tensor  # (W, P, R): s2 + ... + s[order]
    token_shares: Tensor  # (W, P, N): each token's part in s2, as a logit
    chains: Tensor | None  # (W, P, R, order - 1): the best chain of the highest order, or -1


class HigherOrder(nn.Module):
    """Chains of up to `order - 1` context tokens.

    Without `latent_types`, each label has a channel of B, which every hop uses. With them, the
    last hop has a type q, those before it a type p, and W[p, q, r] says how they compose.
    """

    def __init__(
        self, *, input_width: int, width: int, labels: int, order: int, latent_types: int
    ) -> None:
        super().__init__()
        self.order = order
        channels = latent_types or labels
        self.bilinear = Bilinear(input_width=input_width, width=width, channels=channels)
        table = torch.randn(channels * channels, labels)
        self.composition = nn.Parameter(table) if latent_types else None

    def forward(self, tokens: Tensor, mentions: Tensor, batch: PairBatch) -> HigherOrderScores:
        """tokens (W, N, input width); mentions (W, M, input width)."""
        bilinear, vectors = self.bilinear, torch.cat([tokens, mentions], 1)
        sizes = [tokens.shape[1], mentions.shape[1]]
        token_heads, mention_heads = bilinear.head(vectors).split(sizes, 1)
        token_tails, mention_tails = bilinear.tail(vectors).split(sizes, 1)
        leaving = [_by_entity(bilinear.from_heads(mention_heads, token_tails), batch)]
        arriving = _by_entity(bilinear.from_tails(mention_tails, token_heads), batch)
        hops = None
        if self.order > 2:
            hops = bilinear.from_heads(token_heads, token_tails).transpose(1, 2)
            hops = masked(hops, ~batch.token_mask[:, None, None])
            for _ in range(self.order - 2):
                leaving.append(_hop(leaving[-1], hops))
        scores = torch.stack([self._score(reached, arriving, batch) for reached in leaving]).sum(0)
        from_head, to_tail = leaving[0].mean(2), arriving.mean(2)
        shares = take_each(from_head, batch.heads) + take_each(to_tail, batch.tails)
        chains = None if self.training else self._best_chains(leaving, hops, arriving, batch)
        return HigherOrderScores(scores, shares, chains)

    def _terms(self, leaving: Tensor, arriving: Tensor, batch: PairBatch) -> Iterator[Tensor]:
        """Yield (W, some pairs, C, N), where C counts the labels or the pairs of latent types."""
        composing = self.composition is not None
        per_pair = leaving[:, 0].numel() * (leaving.shape[2] if composing else 1)
        size = max(_CHUNK_TERMS // per_pair, 1)
        for heads, tails in zip(
            batch.heads.split(size, 1), batch.tails.split(size, 1), strict=True
        ):
            left, right = take_each(leaving, heads), take_each(arriving, tails)
            yield (
                (left[:, :, :, None] + right[:, :, None]).flatten(2, 3)
                if composing
                else left + right
            )

    def _score(self, leaving: Tensor, arriving: Tensor, batch: PairBatch) -> Tensor:
        sums = torch.cat(
            [terms.logsumexp(-1) for terms in self._terms(leaving, arriving, batch)], 1
        )
        if self.composition is not None:
            sums = (sums[..., None] + self.composition).logsumexp(2)
        # A pair with no token outside it has no such score.
        return sums.masked_fill(sums < MASKED / 2, 0.0)

    def _best_chains(
        self, leaving: list[Tensor], hops: Tensor | None, arriving: Tensor, batch: PairBatch
    ) -> Tensor:
        """Take the last token with the largest share, then walk back towards the head."""
        peaks = [terms.max(-1) for terms in self._terms(leaving[-1], arriving, batch)]
        best, token = (torch.cat(part, 1) for part in zip(*peaks, strict=True))
        channel = torch.arange(best.shape[-1], device=best.device).expand_as(token)
        if self.composition is not None:
            best, types = (best[..., None] + self.composition).max(2)
            token, channel = token.gather(2, types), types // arriving.shape[2]
        window = torch.arange(len(token), device=token.device)[:, None, None]
        chain = [token]
        for reached in reversed(leaving[:-1]):
            assert hops is not None
            terms = (
                reached[window, batch.heads[..., None], channel]
                + hops.mT[window, channel, chain[0]]
            )
            chain.insert(0, terms.argmax(-1))
        return torch.stack(chain, -1).masked_fill((best < MASKED / 2)[..., None], -1)


def _by_entity(scores: Tensor, batch: PairBatch) -> Tensor:
    """Reduce (W, M, C, N) to (W, E, C, N), masking padding and the entity's own tokens."""
    excluded = batch.inside | ~batch.token_mask[:, None]
    return masked(
        logsumexp_by_entity(scores, batch.owners, batch.entity_count), excluded[:, :, None]
    )


def _hop(reached: Tensor, hops: Tensor) -> Tensor:
    """The log-space product of reached (W, E, C, N) and hops (W, C, N, N)."""
    parts = reached.split(max(_CHUNK_TERMS // hops.numel(), 1), 1)
    return torch.cat([(part[..., None] + hops[:, None]).logsumexp(-2) for part in parts], 1)
