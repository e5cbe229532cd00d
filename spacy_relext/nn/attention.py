"""Multi-head self-attention (Vaswani et al. 2017)."""

from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

# Stands in for minus infinity, whose gradients are NaN.
MASKED = -1e9


class SelfAttention(nn.Module):
    def __init__(self, *, width: int, heads: int) -> None:
        super().__init__()
        if width % heads:
            raise ValueError(f"The width, {width}, must be a multiple of the {heads} heads.")
        self.heads = heads
        self.project = nn.Linear(width, 3 * width)
        self.merge = nn.Linear(width, width)

    def forward(self, vectors: Tensor, mask: Tensor, bias: Tensor | None = None) -> Tensor:
        """vectors (batch, n, width); mask (batch, n); bias (batch or 1, heads, n, n)."""
        projected = self.project(vectors).unflatten(-1, (3, self.heads, -1))
        query, key, value = projected.permute(2, 0, 3, 1, 4)
        allowed = mask[:, None, None, :]
        weighting = allowed if bias is None else bias.masked_fill(~allowed, MASKED).to(query.dtype)
        attended = scaled_dot_product_attention(query, key, value, attn_mask=weighting)
        return self.merge(attended.transpose(1, 2).flatten(2))
