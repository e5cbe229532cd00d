"""Precision against recall, over every threshold."""

from array import array
from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import groupby

from .counts import Counts
from .matching import Outcome


class Curve:
    """The scores of right and wrong candidates, and the number of gold relations."""

    def __init__(self) -> None:
        self.right, self.wrong = array("d"), array("d")
        self.gold = 0

    def add(self, outcome: Outcome) -> None:
        self.gold += outcome.gold is not None
        if outcome.score is not None:
            (self.right if outcome.kind == "hit" else self.wrong).append(outcome.score)

    @classmethod
    def of_all(cls, curves: Iterable[Curve]) -> Curve:
        joined = cls()
        for curve in curves:
            joined.right += curve.right
            joined.wrong += curve.wrong
            joined.gold += curve.gold
        return joined

    def points(self) -> Iterator[tuple[float, Counts]]:
        """Yield each distinct score, highest first, with the counts if it were the threshold."""
        right = ((score, True) for score in sorted(self.right, reverse=True))
        wrong = ((score, False) for score in sorted(self.wrong, reverse=True))
        kept = hits = 0
        for score, ties in groupby(merge(right, wrong, reverse=True), key=lambda item: item[0]):
            for _, is_hit in ties:
                kept, hits = kept + 1, hits + is_hit
            yield score, Counts(hits, kept - hits, self.gold - hits)
