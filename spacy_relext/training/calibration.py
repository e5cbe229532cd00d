"""Fit scores and thresholds on dev data."""

from collections.abc import Sequence

import numpy

from ..relations.thresholding import Calibration, sigmoid
from ..scoring import Outcome

# Pulls towards slope 1 and no shift, which matters only when the dev set is tiny.
_PRIOR = 1.0
# Each F1 is measured as if on this many more relations, with the F1 that is expected of it.
_PRIOR_RELATIONS, _EXPECTED_F1 = 30, 0.7
_THRESHOLD_RANGE = (0.05, 0.5)


def fit_calibration(outcomes: Sequence[Outcome], labels: Sequence[str]) -> Calibration:
    """Fit Platt scaling to outcomes at threshold 0, then the thresholds that suit F1.

    With calibrated scores, F1 is highest at a threshold of half of that F1,
    which is far steadier than the best cut of a small dev set. A label's threshold lies midway
    between what is best for it alone and what is best for the micro average.
    """
    scored = [outcome for outcome in outcomes if outcome.score is not None]
    scores = numpy.clip([outcome.score or 0.0 for outcome in scored], 1e-6, 1 - 1e-6)
    hits = numpy.array([outcome.kind == "hit" for outcome in scored], "float64")
    has_label = numpy.array([outcome.label for outcome in scored])[:, None] == numpy.array(labels)
    inputs = numpy.column_stack(
        [numpy.log(scores / (1 - scores)), numpy.ones(len(hits)), has_label]
    )
    slope, shift, *own_shifts = weights = _logistic_regression(inputs, hits)
    scores = sigmoid(inputs @ weights)

    gold = [outcome.label for outcome in outcomes if outcome.gold is not None]
    overall = _steady_f1(scores, hits, len(gold), _EXPECTED_F1)
    thresholds = {}
    for label, rows in zip(labels, has_label.T, strict=True):
        own = _steady_f1(scores[rows], hits[rows], gold.count(label), overall)
        thresholds[label] = round(float(numpy.clip((own + overall) / 4, *_THRESHOLD_RANGE)), 3)
    shifts = {label: float(shift + own) for label, own in zip(labels, own_shifts, strict=True)}
    return Calibration(float(slope), shifts, thresholds)


def _logistic_regression(inputs: numpy.ndarray, hits: numpy.ndarray) -> numpy.ndarray:
    """Newton's method in bounded steps. The first weight stays positive, to keep the ranking."""
    prior = numpy.eye(inputs.shape[1])[0]
    weights = prior.copy()
    for _ in range(100):
        scores = sigmoid(inputs @ weights)
        gradient = inputs.T @ (scores - hits) + _PRIOR * (weights - prior)
        curvature = (inputs.T * scores * (1 - scores)) @ inputs + _PRIOR * numpy.eye(len(weights))
        step = numpy.linalg.solve(curvature, gradient)
        weights -= step / max(1.0, 4 * abs(step).max())
        weights[0] = max(weights[0], 0.05)
    return weights


def _steady_f1(
    scores: numpy.ndarray, hits: numpy.ndarray, gold_count: int, expected: float
) -> float:
    found = hits[numpy.argsort(-scores)].cumsum()
    best = float((2 * found / (numpy.arange(len(found)) + 1 + gold_count)).max(initial=0))
    return (gold_count * best + _PRIOR_RELATIONS * expected) / (gold_count + _PRIOR_RELATIONS)
