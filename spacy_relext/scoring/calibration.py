"""How far scores are from being probabilities."""

from collections.abc import Iterable

from .matching import Outcome


def calibration_error(outcomes: Iterable[Outcome], *, bins: int = 10) -> float:
    """Give the expected calibration error of the outcomes that have a score; 0 if none has.

    It is the gap between mean score and share of hits in equally wide bins, averaged over the
    predictions. Pass the outcomes at threshold 0, so that every candidate counts.
    """
    gaps, count = [0.0] * bins, 0
    for outcome in outcomes:
        if (score := outcome.score) is not None:
            gaps[max(0, min(int(score * bins), bins - 1))] += score - (outcome.kind == "hit")
            count += 1
    return sum(map(abs, gaps)) / max(count, 1)
