"""The relation loss and its gradient."""

from collections.abc import Sequence

import numpy
import torch
from torch import Tensor

from ..ml.nn.decisions import cross_entropy
from ..relations.candidates import Window
from ..relations.gold_targets import Targets
from ..relations.label_scheme import LabelScheme
from ..relations.thresholding import reverse_rows


def relation_loss(
    logits: Tensor,
    windows: Sequence[Window],
    targets: Sequence[Targets],
    scheme: LabelScheme,
    *,
    exclusive: bool,
    rare_label_boost: float,
) -> tuple[float, Tensor]:
    """Give the mean loss of the scorers' logits (scorers, pairs, labels), and their gradient.

    A true label weighs (the commonest label's count / its own) ** `rare_label_boost`.
    """
    if not windows:
        return 0.0, torch.zeros_like(logits)
    counts = numpy.maximum(scheme.counts, 1)
    weights = ((counts.max() / counts) ** rare_label_boost).astype("float32")

    def tensor(arrays: list[numpy.ndarray]) -> Tensor:
        return torch.as_tensor(numpy.concatenate(arrays), device=logits.device)

    logits = logits.detach().requires_grad_()
    with torch.enable_grad():
        loss = cross_entropy(
            logits,
            holds=tensor([target.holds * weights for target in targets]),
            known=tensor([target.known for target in targets]),
            allowed=tensor([window.allowed for window in windows]),
            reverse=tensor([reverse_rows(windows)]) if exclusive else None,
        )
    return loss.item() / len(logits), torch.autograd.grad(loss, logits)[0]
