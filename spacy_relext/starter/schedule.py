"""How long to train: small sets get enough updates, and big ones finish in reasonable time."""

import math
from dataclasses import dataclass
from typing import Literal

from ..inspection.proposing import Workload
from .encoders import Encoder, Hardware

# A new pipeline, a trained one with new labels or types, or one with more of the same.
type Stage = Literal["new", "extend", "adjust"]

_LARGEST_BATCH, _ROUND_STEPS = 32, 25
# Seconds on one thread that the layers above the words take for a token or a pair, and a step.
_SECONDS_AN_ITEM = 7e-5
_ITEMS_A_STEP = 300


@dataclass(frozen=True)
class Pace:
    epochs: int
    batch_tokens: int
    least_steps: int
    rate: float
    dropout: float
    checkpoints: int = 4
    pretrained_scale: float | None = None


_STATIC = Pace(epochs=12, batch_tokens=1000, least_steps=400, rate=0.003, dropout=0.25)
# An encoder is saved at its last step: a small dev set would choose a worse one by chance.
_ENCODER = Pace(10, 300, 360, rate=0.001, dropout=0.1, checkpoints=1, pretrained_scale=0.1)
# The share of those steps and rates that each stage gets. A few examples of known labels, learned
# as hard as new ones, would overwrite what the pipeline knew.
_EFFORT: dict[Stage, tuple[float, float]] = {
    "new": (1, 1),
    "extend": (0.7, 0.7),
    "adjust": (0.25, 0.1),
}
_STATIC_SECONDS = 175
# An encoder gets this many seconds for each root of a training token, up to the limit.
_ENCODER_SECONDS, _MOST_ENCODER_SECONDS = 5.0, 1800
# Fewer layers are used before passes fall below this share of those wanted.
_ENOUGH = 0.7


@dataclass(frozen=True)
class Schedule:
    """A batch closes once it has `words` tokens. `encoder` is the part that there is time for."""

    words: int
    steps: int
    eval_frequency: int
    rate: float
    dropout: float
    pretrained_scale: float | None
    encoder: Encoder | None
    reason: str


def plan(
    documents: int, workload: Workload, encoder: Encoder | None, hardware: Hardware, stage: Stage
) -> Schedule:
    """The rate falls to nothing at the last step."""
    pace, (length, speed) = _ENCODER if encoder else _STATIC, _EFFORT[stage]
    items = max(workload.tokens + workload.pairs, 1)
    fitting = round(pace.batch_tokens / max(workload.tokens, 1))
    crowded = math.ceil(2 * pace.batch_tokens / items)
    batch_size = max(min(fitting, crowded, documents // (20 if encoder else 12), _LARGEST_BATCH), 1)
    tokens = batch_size * workload.tokens
    wanted = length * max(pace.epochs * documents / batch_size, pace.least_steps)
    seconds = (batch_size * items + _ITEMS_A_STEP) * _SECONDS_AN_ITEM
    budget: float = _STATIC_SECONDS
    if encoder:
        budget = min(
            _ENCODER_SECONDS * math.sqrt(documents * workload.tokens), _MOST_ENCODER_SECONDS
        )
        depths = encoder.depths(hardware) if stage == "new" else [encoder]
        for encoder in depths:
            if (seconds + encoder.step_seconds(tokens, hardware)) * wanted * _ENOUGH <= budget:
                break
        seconds += encoder.step_seconds(tokens, hardware)
    interval = (
        max(round(min(wanted, budget / seconds) / pace.checkpoints / _ROUND_STEPS), 1)
        * _ROUND_STEPS
    )
    steps = interval * pace.checkpoints
    reason = (
        f"{steps:,} steps of about {tokens:,.0f} tokens, which is "
        f"{steps * batch_size / documents:,.1f} passes over the data. Expect about "
        f"{math.ceil(steps * seconds * 1.2 / 60)} min on {hardware if encoder else 'a CPU'}."
    )
    if steps < 0.75 * wanted:
        reason += " That keeps it short; more `max_steps` may do better."
    # The last document takes a batch past its limit, by half a document on average.
    words = math.ceil((batch_size - 0.5) * workload.tokens)
    rate = round(pace.rate * speed, 6)
    return Schedule(
        words, steps, interval, rate, pace.dropout, pace.pretrained_scale, encoder, reason
    )
