"""How long to train: small sets get enough updates, and big ones finish in minutes."""

import math
from dataclasses import dataclass

from ..inspection.proposing import Workload

_CHECKPOINTS = 4
# A candidate costs about as much time as this many tokens, and a step this many besides.
_TOKENS_A_PAIR, _TOKENS_A_STEP = 1.0, 300
_LARGEST_BATCH = 32


@dataclass(frozen=True)
class Pace:
    """`budget` bounds all the steps' work, in tokens.

    A transformer learns at `pretrained_scale` times the `rate`.
    """

    epochs: int
    batch_tokens: int
    least_steps: int
    budget: float
    rate: float
    pretrained_scale: float | None = None


FROM_SCRATCH = Pace(epochs=12, batch_tokens=1000, least_steps=400, budget=2.5e6, rate=0.003)
FINE_TUNING = Pace(epochs=8, batch_tokens=1000, least_steps=300, budget=2e6, rate=0.002)
TRANSFORMER = Pace(
    epochs=8, batch_tokens=1000, least_steps=300, budget=3e6, rate=0.001, pretrained_scale=0.04
)


@dataclass(frozen=True)
class Schedule:
    """A batch closes once it has `words` tokens."""

    words: int
    steps: int
    eval_frequency: int
    reason: str


def plan(documents: int, workload: Workload, pace: Pace) -> Schedule:
    """The rate falls to nothing at the last step, which is therefore a checkpoint."""
    cost = max(workload.tokens + _TOKENS_A_PAIR * workload.pairs, 1)
    fitting = round(pace.batch_tokens / max(workload.tokens, 1))
    crowded = math.ceil(2 * pace.batch_tokens / cost)
    batch_size = max(min(fitting, crowded, documents // 12, _LARGEST_BATCH), 1)
    wanted = max(pace.epochs * documents / batch_size, pace.least_steps)
    affordable = pace.budget / (batch_size * cost + _TOKENS_A_STEP)
    interval = max(round(min(wanted, affordable) / _CHECKPOINTS / 25), 1) * 25
    steps = interval * _CHECKPOINTS
    reason = (
        f"{steps:,} steps of about {batch_size * workload.tokens:,.0f} tokens, which is "
        f"{steps * batch_size / documents:,.1f} passes over the data."
    )
    if affordable < 0.75 * wanted:
        reason += " That keeps it short; more `max_steps` may do better."
    # The last document takes a batch past its limit, by half a document on average.
    return Schedule(math.ceil((batch_size - 0.5) * workload.tokens), steps, interval, reason)
