"""How far F1 could move on another sample of as many documents."""

from collections import Counter
from collections.abc import Iterable

import numpy

from .matching import Outcome

_RESAMPLES = 2000


class Bootstrap:
    def __init__(self) -> None:
        # How many documents had each number of hits and of mistakes.
        self._documents: Counter[tuple[int, int]] = Counter()

    def add(self, outcomes: Iterable[Outcome]) -> None:
        is_hit = Counter(outcome.kind == "hit" for outcome in outcomes)
        self._documents[is_hit[True], is_hit[False]] += 1

    def interval(self) -> list[float] | None:
        """The middle 95% of micro F1 over resampled documents, or None for fewer than two."""
        if (count := self._documents.total()) < 2:
            return None
        kinds, sizes = map(numpy.array, zip(*sorted(self._documents.items()), strict=True))
        samples = numpy.random.default_rng(0).multinomial(count, sizes / count, _RESAMPLES)
        hits, mistakes = (samples @ kinds).T
        return numpy.quantile(2 * hits / (2 * hits + mistakes).clip(min=1), [0.025, 0.975]).tolist()
