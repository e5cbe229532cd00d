"""The BRAN encoder (Verga, Strubell and McCallum 2018)."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

import torch
from torch import Tensor, nn

from .attention import SelfAttention
from .dropout import Dropout

Positions = Literal["absolute", "relative", "none"]

_FARTHEST_OFFSET = 32


class BranEncoder(nn.Module):
    """Blocks of self-attention and convolutions, each with a residual and a layer norm."""

    def __init__(
        self,
        *,
        width: int,
        depth: int,
        heads: int,
        filters: int,
        kernels: Sequence[int],
        attention: bool,
        positions: Positions,
        max_length: int,
    ) -> None:
        super().__init__()
        self.output_width = width
        self.positions = nn.Embedding(max_length, width) if positions == "absolute" else None
        relative = attention and positions == "relative"
        self.offsets = nn.Embedding(2 * _FARTHEST_OFFSET + 1, heads) if relative else None
        for table in filter(None, (self.positions, self.offsets)):
            nn.init.normal_(table.weight, std=0.02)
        self.dropout = Dropout()
        self.blocks = nn.ModuleList(
            _Block(width, heads if attention else 0, filters, kernels) for _ in range(depth)
        )

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        """vectors (batch, tokens, width); mask (batch, tokens), true for real tokens."""
        steps = torch.arange(vectors.shape[1], device=vectors.device)
        bias = None
        if self.positions is not None:
            vectors = vectors + self.positions(steps.clamp(max=self.positions.num_embeddings - 1))
        if self.offsets is not None:
            offsets = (steps - steps[:, None]).clamp(-_FARTHEST_OFFSET, _FARTHEST_OFFSET)
            bias = self.offsets(offsets + _FARTHEST_OFFSET).permute(2, 0, 1)[None]
        vectors = self.dropout(vectors)
        mixed_precision = vectors.is_cuda and torch.cuda.is_bf16_supported()
        with torch.autocast(vectors.device.type, torch.bfloat16, enabled=mixed_precision):
            for block in self.blocks:
                vectors = block(vectors, mask, bias)
        return vectors.float() if mixed_precision else vectors


class _Block(nn.Module):
    def __init__(self, width: int, heads: int, filters: int, kernels: Sequence[int]) -> None:
        super().__init__()
        self.attention = SelfAttention(width=width, heads=heads) if heads else None
        self.attention_norm = nn.LayerNorm(width) if heads else nn.Identity()
        widths = [width, *[filters] * (len(kernels) - 1), width]
        self.convolutions = nn.ModuleList(
            nn.Conv1d(inputs, outputs, kernel, padding="same")
            for (inputs, outputs), kernel in zip(pairwise(widths), kernels, strict=True)
        )
        self.norm = nn.LayerNorm(width)
        self.dropout = Dropout()

    def forward(self, vectors: Tensor, mask: Tensor, bias: Tensor | None) -> Tensor:
        if self.attention is not None:
            rows_of_bias = None if bias is None else lambda rows: bias[:, :, rows]
            attended = self.attention(vectors, mask, rows_of_bias)
            vectors = self.attention_norm(vectors + self.dropout(attended))
        hidden = vectors.transpose(1, 2)
        for index, convolution in enumerate(self.convolutions):
            # Padding must read as zeros, or a document's result would depend on its batch.
            hidden = convolution((hidden.relu() if index else hidden) * mask[:, None, :])
        return self.norm(vectors + self.dropout(hidden.transpose(1, 2)))
