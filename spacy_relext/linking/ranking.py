"""Which concept an unknown name means, if any: a softmax over a few candidates and none."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import log1p

import numpy

from ..text.abbreviations import abbreviates
from .index import NameIndex
from .similarity import features_of
from .spelling import bag, stems

# What is known about a candidate. The first four say how near its nearest name is.
FEATURES = (
    TABLE_COSINE,
    LEARNED_COSINE,
    WEAK_COSINE,
    COSINE,
    NAME_COVERED,
    WORDS_COVERED,
    LAST_WORD_COVERED,
    REWORDED,
    FREQUENCY,
    IN_DOCUMENT,
    OVERLAP_IN_DOCUMENT,
    ABBREVIATES_IN_DOCUMENT,
    WORD_COUNT,
    BIAS,
) = range(14)

Candidates = dict[str, list[float]]

# Without training data, only a lone name with a cosine above about 0.85 gives an id.
UNTRAINED_WEIGHTS = [{COSINE: 30.0, BIAS: -25.5}.get(feature, 0.0) for feature in FEATURES]

_NEAREST_NAMES = 12
_SHORTEST_TO_APPROXIMATE = 5
_PENALTY = 0.03


def similar_concepts(
    name: str, indexes: list[NameIndex], frequencies: Mapping[str, int]
) -> Candidates:
    """Find and describe the concepts that have a name like this one.

    The first index was learned from full annotation, and the last from partial annotation.
    """
    words = stems(name)
    if len(name) < _SHORTEST_TO_APPROXIMATE or not words:
        return {}
    found: Candidates = defaultdict(_blank)
    sources = [LEARNED_COSINE, *[TABLE_COSINE] * (len(indexes) - 2), WEAK_COSINE]
    for index, source in zip(indexes, sources, strict=True):
        for row, cosine, covered in index.similar.nearest(bag(words), _NEAREST_NAMES):
            features = found[index.by_bag[index.bags[row]]]
            features[source] = max(features[source], cosine)
            if cosine > features[COSINE]:
                features[COSINE], features[NAME_COVERED] = cosine, covered
    for place, word in enumerate(words):
        for other in {other for index in indexes for other in index.swaps.get(word, ())}:
            key = bag([*words[:place], other, *words[place + 1 :]])
            for index in indexes:
                if key in index.by_bag:
                    found[index.by_bag[key]][REWORDED] = 1.0
    found.pop("", None)
    for kb_id, features in found.items():
        known = "".join([index.words_of_id.get(kb_id, "") for index in indexes])
        # The start of a long word is enough, so that "dyskinetic" meets "dyskinesia".
        covered_words = [f" {word} "[:7] in known for word in words]
        features[WORDS_COVERED] = sum(covered_words) / len(words)
        features[LAST_WORD_COVERED] = covered_words[-1]
        features[FREQUENCY] = log1p(frequencies.get(kb_id, 0))
        features[WORD_COUNT] = len(words) > 1
    return dict(found)


def in_context(name: str, candidates: Candidates, linked: Iterable[tuple[str, str]]) -> Candidates:
    """Add what the names that are already `linked` in the document (name, id) suggest."""
    found = {kb_id: features.copy() for kb_id, features in candidates.items()}
    own = features_of(bag(stems(name)))
    for other, kb_id in linked:
        theirs = features_of(bag(stems(other)))
        features = found.setdefault(kb_id, _blank())
        overlap = len(own & theirs) / max(min(len(own), len(theirs)), 1)
        features[IN_DOCUMENT] = 1.0
        features[OVERLAP_IN_DOCUMENT] = max(features[OVERLAP_IN_DOCUMENT], overlap)
        if abbreviates(name, other):
            features[ABBREVIATES_IN_DOCUMENT] = 1.0
    return found


def choose(candidates: Candidates, weights: list[float]) -> tuple[float, str]:
    """Give the likeliest id, after its probability."""
    if not candidates:
        return 0.0, ""
    odds = numpy.exp(numpy.array(list(candidates.values())) @ weights)
    return float(odds.max() / (1 + odds.sum())), list(candidates)[odds.argmax()]


def fit_weights(trials: list[tuple[Candidates, str]]) -> list[float]:
    """Maximise the penalised likelihood of each trial's right id, by Newton's method."""
    rows = numpy.array([row for candidates, _ in trials for row in candidates.values()])
    right = numpy.array([kb_id == gold for candidates, gold in trials for kb_id in candidates])
    sizes = [len(candidates) for candidates, _ in trials]
    starts = numpy.cumsum([0, *sizes[:-1]])
    weights = numpy.zeros(len(FEATURES))
    for _ in range(60):
        odds = numpy.exp(rows @ weights)
        chances = odds / (1 + numpy.add.reduceat(odds, starts)).repeat(sizes)
        weighted = rows * chances[:, None]
        means = numpy.add.reduceat(weighted, starts)
        curvature = weighted.T @ rows - means.T @ means + _PENALTY * numpy.eye(len(FEATURES))
        step = numpy.linalg.solve(curvature, (right - chances) @ rows - _PENALTY * weights)
        # A full step can overshoot far from the optimum.
        weights += step / max(numpy.abs(step).max(), 1)
    return weights.tolist()


def _blank() -> list[float]:
    return [0.0] * BIAS + [1.0]
