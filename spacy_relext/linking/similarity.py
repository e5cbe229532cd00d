"""The nearest name, by the cosine of TF-IDF vectors over words and their character trigrams."""

from dataclasses import dataclass
from functools import lru_cache
from zlib import crc32

import numpy


@dataclass
class SimilarityIndex:
    """An inverted index: feature `f` occurs in the names `rows[starts[f] : starts[f + 1]]`."""

    features: numpy.ndarray
    starts: numpy.ndarray
    rows: numpy.ndarray
    norms: numpy.ndarray

    @classmethod
    def build(cls, names: list[str]) -> SimilarityIndex:
        found = [features_of(name) for name in names]
        rows = numpy.repeat(numpy.arange(len(names), dtype="int32"), [len(f) for f in found])
        flat = numpy.array([feature for features in found for feature in features], "uint32")
        features, places, counts = numpy.unique(flat, return_inverse=True, return_counts=True)
        weights = _squared_weights(counts, len(names))
        norms = numpy.bincount(rows, weights[places], len(names)) ** 0.5
        starts = numpy.concatenate([[0], counts.cumsum()])
        return cls(features, starts, rows[numpy.argsort(places, kind="stable")], norms)

    def nearest(self, name: str, count: int) -> list[tuple[int, float, float]]:
        """Give the nearest names: row, cosine, and the share of that name that `name` covers."""
        wanted = numpy.array(sorted(features_of(name)), "uint32")
        starts = self.starts[self.features.searchsorted(wanted)]
        ends = self.starts[self.features.searchsorted(wanted, "right")]
        weights = _squared_weights(ends - starts, len(self.norms))
        ranges = zip(starts.tolist(), ends.tolist(), strict=True)
        rows = numpy.concatenate([self.rows[start:end] for start, end in ranges])
        if not len(rows):
            return []
        products = numpy.bincount(rows, weights.repeat(ends - starts), len(self.norms))
        scores = products / self.norms
        near = numpy.flatnonzero(scores > scores.max() / 2)
        near = near[numpy.argsort(-scores[near], kind="stable")[:count]]
        cosines, shares = scores[near] / weights.sum() ** 0.5, scores[near] / self.norms[near]
        return list(zip(near.tolist(), cosines.tolist(), shares.tolist(), strict=True))


def _squared_weights(counts: numpy.ndarray, total: int) -> numpy.ndarray:
    return numpy.log1p(total / (counts + 1)) ** 2


def features_of(name: str) -> set[int]:
    return {feature for word in name.split() for feature in _word_features(word)}


@lru_cache(maxsize=15_000)
def _word_features(word: str) -> tuple[int, ...]:
    padded = f"<{word.lower()}>"
    grams = [word, *(padded[start : start + 3] for start in range(len(padded) - 2))]
    return tuple(crc32(gram.encode(errors="replace")) for gram in grams)
