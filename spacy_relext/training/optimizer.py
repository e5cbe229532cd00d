"""AdamW on PyTorch's fused kernel, with a rate of its own for pretrained weights."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import torch
from thinc.api import Optimizer, torch2xp, xp2torch
from torch import Tensor
from torch.optim.adamw import adamw
from torch.optim.swa_utils import get_ema_multi_avg_fn

type Key = tuple[int, str]

_ENDLESS_WARMUP = 50


class FusedAdam(Optimizer):
    def __init__(
        self, learn_rate: Any, *, pretrained_scale: float, averaging: float, **options: Any
    ):
        super().__init__(learn_rate, use_averages=averaging > 0, **options)
        self.pretrained_scale = pretrained_scale
        self.averaging = averaging
        self._state: dict[Key, tuple[Tensor, Tensor, Tensor, Tensor]] = {}

    def __call__(self, key: Key, weights: Any, gradient: Any, *, lr_scale: float = 1.0) -> Any:
        # Thinc's own weights have names like "W". A dotted one comes from a wrapped transformer.
        if "." in key[1]:
            lr_scale *= self.pretrained_scale
        weights_tensor, gradient_tensor = xp2torch(weights), xp2torch(gradient)
        self.step_together({key: weights_tensor}, [gradient_tensor], lr_scale)
        gradient_tensor.zero_()
        return weights, gradient

    @torch.no_grad()
    def step_together(
        self, weights: Mapping[Key, Tensor], gradients: list[Tensor], scale: float
    ) -> None:
        """Update tensors in place. Their gradients are clipped as one vector."""
        if not weights:
            return
        excess = None
        if self.grad_clip:
            norm = torch.nn.utils.get_total_norm(gradients, foreach=True)
            excess = (norm / self.grad_clip).clamp(min=1.0)
        states = [self._state_of(key, value) for key, value in weights.items()]
        means, squares, steps, averages = map(list, zip(*states, strict=True))
        tensors = list(weights.values())
        adamw(
            tensors,
            gradients,
            means,
            squares,
            [],
            steps,
            fused=True,
            grad_scale=excess,
            amsgrad=False,
            maximize=False,
            beta1=self.b1,
            beta2=self.b2,
            eps=self.eps,
            lr=self.learn_rate * scale,
            weight_decay=self.L2,
        )
        if self.averaging:
            key = next(iter(weights))
            count = self.nr_update[key] = self.nr_update[key] + 1
            # A short memory at first, so that the average forgets the random start.
            get_ema_multi_avg_fn(min(self.averaging, count / (count + 9)))(averages, tensors, count)

    def _state_of(self, key: Key, weights: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        if key not in self._state:
            average = weights
            if self.averages is not None:
                average = weights.detach().clone()
                self.averages[key] = torch2xp(average)  # type: ignore[assignment]
            zeros = torch.zeros_like(weights)
            self._state[key] = zeros, zeros.clone(), weights.new_zeros(()), average
        return self._state[key]


def make_adam(
    learn_rate: float | Iterable[float] = 0.001,
    beta1: float = 0.9,
    beta2: float = 0.999,
    eps: float = 1e-8,
    weight_decay: float = 0.01,
    grad_clip: float = 5.0,
    averaging: float = 0.99,
    pretrained_scale: float = 0.05,
) -> Optimizer:
    """AdamW. A transformer's weights learn at `pretrained_scale` times the rate.

    With `averaging` above 0, pipelines are scored and saved with a moving average of their
    weights that has this decay.
    """
    return FusedAdam(
        learn_rate,
        beta1=beta1,
        beta2=beta2,
        eps=eps,
        L2=weight_decay,
        grad_clip=grad_clip,
        averaging=averaging,
        pretrained_scale=pretrained_scale,
    )


def warmup_and_decay(peak: float, steps: int | str, warmup: float = 0.06) -> Iterator[float]:
    """Rise to `peak` over the `warmup` share of `steps`, then fall to nothing at the last."""
    # Outside `spacy train`, spaCy leaves "${training.max_steps}" as it is. With that or 0, there
    # is no last step.
    if isinstance(steps, str) or steps <= 0:
        yield from (
            peak * step / _ENDLESS_WARMUP for step in range(1, _ENDLESS_WARMUP) if not steps
        )
        yield peak
        return
    rising = max(int(steps * warmup), 1)
    for step in range(1, steps + 1):
        yield peak * min(step / rising, (steps + 1 - step) / max(steps - rising, 1), 1.0)
