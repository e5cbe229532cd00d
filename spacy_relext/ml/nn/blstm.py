"""A bidirectional LSTM over padded batches."""

import torch
from torch import Tensor, nn

from .batching import take_each
from .dropout import Dropout


class BlstmEncoder(nn.Module):
    """Each direction gives half of `width`. With `keep_input`, the output is [states; input].

    The backward direction runs forward over each sequence reversed in place, so padding comes
    last in both. That is several times faster on a CPU than packed sequences.
    """

    def __init__(self, *, input_width: int, width: int, depth: int, keep_input: bool) -> None:
        super().__init__()
        if width % 2:
            raise ValueError(f"A BLSTM's width must be even, not {width}.")
        self.keep_input = keep_input
        self.output_width = width + input_width * keep_input
        widths = [input_width, *[width] * (depth - 1)]
        self.rightward = nn.ModuleList(nn.LSTM(n, width // 2, batch_first=True) for n in widths)
        self.leftward = nn.ModuleList(nn.LSTM(n, width // 2, batch_first=True) for n in widths)
        self.dropout = Dropout()

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        """vectors (batch, tokens, input width); mask (batch, tokens), true for real tokens."""
        steps = torch.arange(mask.shape[1], device=mask.device)
        mirror = torch.where(mask, mask.sum(1, keepdim=True) - 1 - steps, steps)
        states = vectors
        for rightward, leftward in zip(self.rightward, self.leftward, strict=True):
            states = self.dropout(states)
            from_right = take_each(leftward(take_each(states, mirror))[0], mirror)
            states = torch.cat([rightward(states)[0], from_right], -1)
        return torch.cat([states, vectors], -1) if self.keep_input else states
