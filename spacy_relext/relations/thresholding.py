"""Turn the log-odds of candidates into relations."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy

from ..records import Evidence, Offsets, Relation
from .candidates import Window
from .label_scheme import LabelScheme
from .token_layout import END, END_CHAR, ENTITY, START, START_CHAR

DEFAULT_THRESHOLD = 0.5


@dataclass(frozen=True)
class Calibration:
    """score = sigmoid(slope * log-odds + the label's shift), kept if it reaches a threshold."""

    slope: float = 1.0
    shifts: dict[str, float] = field(default_factory=dict)
    thresholds: dict[str, float] = field(default_factory=dict)

    def scores(self, log_odds: numpy.ndarray, labels: Sequence[str]) -> numpy.ndarray:
        shifts = [self.shifts.get(label, 0.0) for label in labels]
        return sigmoid(self.slope * log_odds.astype("float64") + shifts).round(6)


@dataclass
class ScoredWindow:
    """`log_odds` is (pairs, labels), and far below zero where a label cannot be chosen."""

    window: Window
    log_odds: numpy.ndarray
    evidence: numpy.ndarray | None


def decide(
    windows: Sequence[ScoredWindow],
    scheme: LabelScheme,
    calibration: Calibration,
    thresholds: Mapping[str, float],
    exclusive: bool,
) -> list[Relation]:
    """Give one document's relations in reading order. A pair keeps its best window's score."""
    best: dict[tuple, Relation] = {}
    for scored in windows:
        for relation in _relations(scored, scheme, calibration, thresholds):
            pair = relation.head, relation.tail
            key: tuple = tuple(sorted(pair)) if exclusive or relation.symmetric else pair
            key += () if exclusive else (relation.label,)
            if key not in best or (relation.score or 0) > (best[key].score or 0):
                best[key] = relation
    return list(best.values())


def reverse_rows(windows: Sequence[Window]) -> numpy.ndarray:
    """For the pairs of all windows, give the row of the opposite direction, or -1."""
    parts, first = [], 0
    for window in windows:
        heads, tails = window.pairs.T
        rows = numpy.full((len(window.entities),) * 2, -1)
        rows[heads, tails] = first + numpy.arange(len(heads))
        numpy.fill_diagonal(rows, -1)
        parts.append(rows[tails, heads])
        first += len(heads)
    return numpy.concatenate(parts)


def sigmoid(values: numpy.ndarray) -> numpy.ndarray:
    return 0.5 + 0.5 * numpy.tanh(values / 2)


def _relations(
    scored: ScoredWindow,
    scheme: LabelScheme,
    calibration: Calibration,
    thresholds: Mapping[str, float],
) -> Iterator[Relation]:
    window, scores = scored.window, calibration.scores(scored.log_odds, scheme.labels)
    kept = (scored.log_odds > -1e6) & (scores >= [thresholds[label] for label in scheme.labels])
    if not kept.any():
        return
    entities, mentions = window.entities.tolist(), window.mentions.tolist()
    for row, column in numpy.argwhere(kept).tolist():
        head, tail = window.pairs[row].tolist()
        label, evidence = scheme.labels[column], None
        if scored.evidence is not None:
            found = scored.evidence[row, column].tolist()
            tokens = [window.layout.doc[window.tokens[i].item()] for i in found[4:] if i >= 0]
            evidence = Evidence(
                _mention(mentions, head, *found[:2]),
                _mention(mentions, tail, *found[2:4]),
                tuple((token.idx, token.idx + len(token)) for token in tokens),
            )
        score, symmetric = float(scores[row, column]), label in scheme.symmetric
        yield Relation(entities[head], entities[tail], label, score, symmetric, evidence)


def _mention(mentions: list[list[int]], entity: int, start: int, end: int) -> Offsets:
    """The characters of the entity's shortest mention that covers these tokens."""
    covering = (m for m in mentions if m[ENTITY] == entity and m[START] <= start and end <= m[END])
    mention = min(covering, key=lambda m: m[END] - m[START])
    return mention[START_CHAR], mention[END_CHAR]
