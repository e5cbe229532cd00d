"""How far scores are from being probabilities."""

from collections.abc import Iterable
from dataclasses import dataclass

from .matching import Outcome


@dataclass(slots=True)
class Bin:
    """The predictions whose scores lie in one range."""

    count: int = 0
    score_sum: float = 0.0
    hits: int = 0


class Calibration:
    """Mean score against share of hits, in equally wide bins."""

    def __init__(self, bins: int = 10) -> None:
        self.bins = [Bin() for _ in range(bins)]

    def add(self, outcomes: Iterable[Outcome]) -> None:
        last = len(self.bins) - 1
        for outcome in outcomes:
            if outcome.score is not None:
                home = self.bins[max(0, min(int(outcome.score * len(self.bins)), last))]
                home.count += 1
                home.score_sum += outcome.score
                home.hits += outcome.kind == "hit"

    @property
    def count(self) -> int:
        return sum(each.count for each in self.bins)

    @property
    def error(self) -> float:
        """The gap between the two, averaged over the predictions."""
        return sum(abs(each.score_sum - each.hits) for each in self.bins) / max(self.count, 1)


def calibration_error(outcomes: Iterable[Outcome], *, bins: int = 10) -> float:
    """Give the expected calibration error of the outcomes that have a score; 0 if none has.

    Pass the outcomes at threshold 0, so that every candidate counts.
    """
    calibration = Calibration(bins)
    calibration.add(outcomes)
    return calibration.error
