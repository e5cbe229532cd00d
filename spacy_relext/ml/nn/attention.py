"""Multi-head self-attention (Vaswani et al. 2017)."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

# Stands in for minus infinity, whose gradients are NaN.
MASKED = -1e9

# Gives (batch or 1, heads, rows, n) for some rows of queries: all at once would outgrow the cache.
Bias = Callable[[slice], Tensor]
_BIASED_ROWS = 64


class SelfAttention(nn.Module):
    def __init__(self, *, width: int, heads: int) -> None:
        super().__init__()
        if width % heads:
            raise ValueError(f"The width, {width}, must be a multiple of the {heads} heads.")
        self.heads = heads
        self.project = nn.Linear(width, 3 * width)
        self.merge = nn.Linear(width, width)

    def forward(self, vectors: Tensor, mask: Tensor, bias: Bias | None = None) -> Tensor:
        """vectors (batch, n, width); mask (batch, n)."""
        projected = self.project(vectors).unflatten(-1, (3, self.heads, -1))
        query, key, value = projected.permute(2, 0, 3, 1, 4)
        allowed = mask[:, None, None, :]
        if bias is None:
            attended = scaled_dot_product_attention(query, key, value, attn_mask=allowed)
        else:
            parts = []
            for first in range(0, query.shape[2], _BIASED_ROWS):
                rows = slice(first, first + _BIASED_ROWS)
                weighting = bias(rows).masked_fill(~allowed, MASKED).to(query.dtype)
                parts.append(scaled_dot_product_attention(query[:, :, rows], key, value, weighting))
            attended = torch.cat(parts, 2)
        return self.merge(attended.transpose(1, 2).flatten(2))
