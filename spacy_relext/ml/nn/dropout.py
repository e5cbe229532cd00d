"""Dropout that is cheap on a CPU."""

import torch
from torch import Tensor, nn


class Dropout(nn.Dropout):
    """`nn.Dropout` with eight mask values from each random number.

    Drawing one number a value takes a fifth of a small model's training time.
    """

    def forward(self, input: Tensor) -> Tensor:
        dropped_of_256 = round(self.p * 256)
        if not self.training or not dropped_of_256 or input.is_cuda:
            return super().forward(input)
        bits = torch.empty((input.numel() + 7) // 8, dtype=torch.int64).random_(-(2**63), None)
        kept = bits.view(torch.uint8)[: input.numel()].view(input.shape) >= dropped_of_256
        return input * kept.to(input.dtype).mul_(256 / (256 - dropped_of_256))
