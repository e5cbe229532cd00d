"""A Hugging Face encoder, rebuilt from plain values so that loading it runs no foreign code."""

import json
from collections.abc import Iterator, Sequence
from typing import Literal

import torch
from torch import Tensor, nn

from .attention import MASKED
from .batching import group_by_size
from .dropout import Dropout

Bfloat16 = Literal["training", "always", "never"]

# These take any attention mask and any positions, so several windows can share a row.
_PACKABLE = frozenset({"bert", "camembert", "electra", "roberta", "xlm-roberta"})
_PACKED_ROW = 512
# The processor's kernels are compiled and kept for each shape, so there should be few.
_LENGTH_STEP = 16


class PretrainedEncoder(nn.Module):
    """`config` is the encoder's configuration, in JSON.

    The piece embeddings stay frozen: they are a fifth of the weights or more, and a small corpus
    would move only the few that it contains. So do the lowest `frozen_layers`.
    """

    def __init__(self, *, config: str, bfloat16: Bfloat16, frozen_layers: int = 0) -> None:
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
        if frozen_layers:
            layers = next(m for m in self.encoder.modules() if isinstance(m, nn.ModuleList))
            self.encoder.requires_grad_(False)
            layers[min(frozen_layers, len(layers) - 1) :].requires_grad_(True)
        for module in list(self.encoder.modules()):
            for name, part in module.named_children():
                if type(part) is nn.Dropout:
                    setattr(module, name, Dropout(part.p))

    def forward(self, pieces: Tensor, lengths: Sequence[int]) -> Tensor:
        """pieces (windows, longest) to vectors (windows, longest, width)."""
        device = pieces.device
        wanted = self.mixed_when == "always" or (self.mixed_when == "training" and self.training)
        mask = (torch.arange(pieces.shape[1]) < torch.tensor(lengths)[:, None]).to(device)
        vectors = torch.zeros(*pieces.shape, self.encoder.config.hidden_size, device=device)
        with torch.autocast(device.type, torch.bfloat16, wanted and has_fast_bfloat16(device)):
            if device.type == "cpu" and self.encoder.config.model_type in _PACKABLE:
                for rows in _packs(lengths):
                    windows, columns = mask[rows].nonzero(as_tuple=True)
                    packed = self._packed(pieces[rows][windows, columns], windows, columns)
                    vectors[rows.start + windows, columns] = packed
                return vectors
            for group in group_by_size(lengths):
                longest = lengths[group[0]]
                encoded = self.encoder(
                    input_ids=pieces[group, :longest], attention_mask=mask[group, :longest].long()
                )
                vectors[group, :longest] = encoded[0].float()
        return vectors

    def _packed(self, pieces: Tensor, windows: Tensor, columns: Tensor) -> Tensor:
        """Encode windows laid end to end, each blind to the others: no time goes to padding."""
        count, spare = len(pieces), -len(pieces) % _LENGTH_STEP
        pieces, columns = (nn.functional.pad(part, (0, spare))[None] for part in (pieces, columns))
        windows = nn.functional.pad(windows, (0, spare), value=-1)
        # RoBERTa's positions start after its padding piece's number.
        first_position = getattr(self.encoder.embeddings, "padding_idx", -1) + 1
        encoded = self.encoder(
            input_ids=pieces,
            position_ids=columns + first_position,
            token_type_ids=torch.zeros_like(pieces),
            attention_mask=(windows[:, None] != windows)[None, None] * MASKED,
        )
        return encoded[0][0, :count].float()


def _packs(lengths: Sequence[int]) -> Iterator[slice]:
    start = size = 0
    for index, length in enumerate(lengths):
        if size and size + length > _PACKED_ROW:
            yield slice(start, index)
            start, size = index, 0
        size += length
    yield slice(start, len(lengths))


def has_fast_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies bfloat16 itself. Emulation is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
