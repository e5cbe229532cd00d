"""From logits to probabilities, and the loss that goes with them.

Logits are (..., pairs, R). Labels are independent unless `reverse` (pairs,) is given: it holds
the row of each pair's opposite direction, or -1, and makes all the labels of both exclusive.
"""

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid, softplus

from .bilinear import masked


def log_odds(logits: Tensor, allowed: Tensor, reverse: Tensor | None) -> Tensor:
    """Give each label's log-odds. Of exclusive labels, only the most likely is not masked."""
    logits = masked(logits, ~allowed)
    if reverse is None:
        return logits
    choices = _choices(logits, reverse)
    best, choice = choices[..., :-1].max(-1, keepdim=True)
    # In a tie between the directions, the earlier row wins.
    opposite = _of_reverse(logits.amax(-1, keepdim=True), reverse)
    is_first = torch.arange(len(reverse), device=reverse.device) < reverse
    wins = (best > opposite) | is_first[:, None]
    rest = choices.scatter(-1, choice, float("-inf")).logsumexp(-1, keepdim=True)
    labels = torch.arange(logits.shape[-1], device=logits.device)
    return masked((best - rest).expand_as(logits), (labels != choice) | ~wins)


def cross_entropy(
    logits: Tensor, holds: Tensor, known: Tensor, allowed: Tensor, reverse: Tensor | None
) -> Tensor:
    """The summed loss. `holds` (pairs, R) is each true label's weight, and 0 for a false one."""
    if reverse is None:
        return (known * torch.where(holds > 0, -holds * logsigmoid(logits), softplus(logits))).sum()
    log_probabilities = _choices(masked(logits, ~allowed), reverse).log_softmax(-1)
    truths = (holds > 0).sum(-1)
    truths = truths + truths[reverse] * (reverse >= 0)
    related = (holds * log_probabilities[..., : holds.shape[-1]]).sum(-1) / truths.clamp(min=1)
    # Each direction's row carries half of an unrelated pair's loss.
    unrelated = ((truths == 0) & known.any(-1)) / (1 + (reverse >= 0))
    return -(related + unrelated * log_probabilities[..., -1]).sum()


def _choices(logits: Tensor, reverse: Tensor) -> Tensor:
    """(..., pairs, 2R + 1): this direction's labels, the other's, and no relation at logit 0."""
    none = torch.zeros_like(logits[..., :1])
    return torch.cat([logits, _of_reverse(logits, reverse), none], -1)


def _of_reverse(values: Tensor, reverse: Tensor) -> Tensor:
    return masked(values.index_select(-2, reverse.clamp(min=0)), (reverse < 0)[:, None])
