"""Pretrained encoders: which to use, and what training one costs on this machine."""

from dataclasses import dataclass, replace
from typing import Literal

import torch
from thinc.util import has_cupy_gpu

from ..ml.layers.hub import read_encoder_config
from ..ml.nn.transformer import has_fast_bfloat16

type Hardware = Literal["a GPU", "a CPU with bfloat16", "a CPU"]

ENGLISH_ENCODER = "FacebookAI/roberta-base"
MULTILINGUAL_ENCODER = "FacebookAI/xlm-roberta-base"
ENGLISH_VECTORS = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_VECTORS = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_SHALLOWEST, _DEEP = 4, 12
# Seconds on one thread for a layer 768 wide: a token's way through it, and its update.
_PASS: dict[Hardware, float] = {"a GPU": 3e-6, "a CPU with bfloat16": 1.3e-4, "a CPU": 2.6e-4}
_UPDATE: dict[Hardware, float] = {"a GPU": 3e-3, "a CPU with bfloat16": 0.016, "a CPU": 0.016}


@dataclass(frozen=True)
class Encoder:
    """The lowest `layers` of a model are used, and the lowest quarter of those stay as they are."""

    width: int
    layers: int

    @classmethod
    def named(cls, name: str) -> Encoder:
        config = read_encoder_config(name)
        return cls(config.hidden_size, config.num_hidden_layers)

    @property
    def frozen_layers(self) -> int:
        return self.layers // 4

    def depths(self, hardware: Hardware) -> list[Encoder]:
        """The parts worth training, deepest first.

        The top third of a deep encoder serves pretraining most, and on a CPU is not worth its time.
        """
        counts = {self.layers * share // 6 for share in (4, 3, 2)}
        lower = [replace(self, layers=n) for n in sorted(counts, reverse=True) if n >= _SHALLOWEST]
        return lower if self.layers >= _DEEP and hardware != "a GPU" else [self, *lower]

    def step_seconds(self, tokens: float, hardware: Hardware) -> float:
        trained = self.layers - self.frozen_layers
        passes = tokens * (self.layers + 2 * trained)
        return (self.width / 768) ** 2 * (passes * _PASS[hardware] + trained * _UPDATE[hardware])


def find_hardware() -> Hardware:
    if has_cupy_gpu and torch.cuda.is_available():
        return "a GPU"
    return "a CPU with bfloat16" if has_fast_bfloat16(torch.device("cpu")) else "a CPU"
