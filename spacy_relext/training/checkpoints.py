"""Keep spaCy from ending a training run between two checkpoints."""

import math
from collections.abc import Sequence

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry

_LEAST_CHECKPOINTS = 4


def end_on_a_checkpoint(nlp: Language, examples: Sequence[Example]) -> None:
    """Move `eval_frequency` to the nearest value that gives the last steps a checkpoint.

    spaCy chooses `model-best` among the multiples of it, and in a short run the only one is 0.
    """
    training = nlp.config.interpolate()["training"]
    steps, frequency = training["max_steps"], training["eval_frequency"]
    if training["max_epochs"] > 0:
        batcher = registry.resolve({"batcher": training["batcher"]})["batcher"]
        # Shuffling changes the number of batches a little, so the last step is not known.
        about = training["max_epochs"] * sum(1 for _ in batcher(examples))
        if about < (steps or math.inf):
            steps, frequency = 0, min(frequency, max(about // _LEAST_CHECKPOINTS, 1))
    if steps > 0:
        small = [n for n in range(1, math.isqrt(steps) + 1) if steps % n == 0]
        divisors = [
            n for n in (*small, *(steps // n for n in small)) if 2 * n > min(frequency, steps)
        ]
        frequency = min(divisors, key=lambda n: abs(n - frequency))
    if frequency != training["eval_frequency"]:
        nlp.config["training"]["eval_frequency"] = frequency
