"""A Hugging Face encoder, rebuilt from plain values so that loading it runs no foreign code."""

import json
from collections.abc import Sequence
from typing import Literal

import torch
from torch import Tensor, nn

from .batching import group_by_size
from .dropout import Dropout

Bfloat16 = Literal["training", "always", "never"]


class PretrainedEncoder(nn.Module):
    """`config` is the encoder's configuration, in JSON.

    The piece embeddings stay frozen: they are a fifth of the weights or more, and a small corpus
    would move only the few that it contains.
    """

    def __init__(self, *, config: str, bfloat16: Bfloat16) -> None:
        from transformers import AutoConfig, AutoModel

        super().__init__()
        # These keys can name code to fetch.
        settings = {
            key: value
            for key, value in json.loads(config).items()
            if key != "auto_map" and "_implementation" not in key
        }
        self.mixed_when = bfloat16
        self.encoder = AutoModel.from_config(
            AutoConfig.for_model(**settings), dtype=torch.float32, trust_remote_code=False
        )
        self.encoder.get_input_embeddings().requires_grad_(False)
        for module in list(self.encoder.modules()):
            for name, part in module.named_children():
                if type(part) is nn.Dropout:
                    setattr(module, name, Dropout(part.p))

    def forward(self, pieces: Tensor, lengths: Sequence[int]) -> Tensor:
        """pieces (windows, longest) to vectors (windows, longest, width)."""
        device = pieces.device
        wanted = self.mixed_when == "always" or (self.mixed_when == "training" and self.training)
        mask = torch.arange(pieces.shape[1]) < torch.tensor(lengths)[:, None]
        vectors = torch.zeros(*pieces.shape, self.encoder.config.hidden_size, device=device)
        with torch.autocast(device.type, torch.bfloat16, wanted and has_fast_bfloat16(device)):
            for group in group_by_size(lengths):
                longest = lengths[group[0]]
                encoded = self.encoder(
                    input_ids=pieces[group, :longest],
                    attention_mask=mask[group, :longest].to(device, torch.int64),
                )
                vectors[group, :longest] = encoded[0].float()
        return vectors


def has_fast_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies bfloat16 itself. Emulation is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
