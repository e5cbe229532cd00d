"""The relation network of Li, Guo, Qian and Zhou's joint model. docs/model.md has more."""

import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot

from .attention import SelfAttention
from .between import nearest_mentions
from .bilinear import masked
from .blstm import BlstmEncoder
from .dropout import Dropout
from .pairs import PairBatch, PairScores, mean_over


class AttentionClassifier(nn.Module):
    """[vector; tag] → BLSTM → self-attention → pooling for each pair → hidden layer → logits.

    A pair is read at its two nearest mentions. It pools the mean state of each, the mean of the
    states between them, and the maximum over the window.
    """

    def __init__(
        self, *, input_width: int, types: int, labels: int, width: int, depth: int, heads: int
    ) -> None:
        super().__init__()
        self.types = types
        tagged_width = input_width + 1 + 2 * types
        self.encoder = (
            BlstmEncoder(input_width=tagged_width, width=width, depth=depth, keep_input=False)
            if depth
            else _Projection(tagged_width, width)
        )
        self.attention = SelfAttention(width=width, heads=heads) if heads else None
        self.norm = nn.LayerNorm(width)
        self.dropout = Dropout()
        self.hidden = nn.Linear(4 * width, width)
        self.order = nn.Parameter(torch.zeros(width))
        self.output = nn.Linear(width, labels)
        nn.init.constant_(self.output.bias, -2.0)

    def forward(self, rows: Tensor, batch: PairBatch) -> PairScores:
        """rows (all documents' tokens, input width)."""
        tagged = torch.cat([batch.token_vectors(rows), bio_tags(batch, self.types)], -1)
        states = self.encoder(tagged, batch.token_mask)
        if self.attention is not None:
            states = states + self.dropout(self.attention(states, batch.token_mask))
        spans = nearest_mentions(batch)
        pooled = _pool(self.norm(states), spans, batch)
        head_first = spans[..., :1] <= spans[..., 2:3]
        hidden = (self.hidden(self.dropout(pooled)) + head_first * self.order).relu()
        logits = self.output(self.dropout(hidden))
        return PairScores(logits, spans[:, :, None].expand(*logits.shape, 4))


def bio_tags(batch: PairBatch, types: int) -> Tensor:
    """(W, N, 1 + 2 * types): O, then B and I for each type. Overlapping mentions set several."""
    mention_types = one_hot(batch.types.gather(1, batch.owners), types).float()
    begins = batch.covers * (batch.positions == batch.starts[..., None])
    roles = [tokens.mT @ mention_types for tokens in (begins, batch.covers - begins)]
    tags = torch.stack(roles, -1).flatten(2).clamp(max=1)
    return torch.cat([1 - tags.amax(-1, keepdim=True), tags], -1)


def _pool(states: Tensor, spans: Tensor, batch: PairBatch) -> Tensor:
    """states (W, N, width) and spans (W, P, 4) to (W, P, 4 * width)."""
    head_start, head_end, tail_start, tail_end = spans.unbind(-1)
    between = torch.minimum(head_end, tail_end), torch.maximum(head_start, tail_start)
    stretches = (head_start, head_end), (tail_start, tail_end), between
    means = [mean_over(batch.tokens_from(*stretch), states) for stretch in stretches]
    peaks = masked(states, ~batch.token_mask[..., None]).amax(1, keepdim=True)
    return torch.cat([*means, peaks.expand_as(means[0])], -1)


class _Projection(nn.Linear):
    """Stands in for the BLSTM above an encoder that has read the context already."""

    def forward(self, input: Tensor, mask: Tensor | None = None) -> Tensor:
        return super().forward(input)
