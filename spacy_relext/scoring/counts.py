"""Precision, recall and F1 from counts. Each is 0 where it would divide by zero."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from ..records.json_form import Json

Kind = Literal["hit", "miss", "false_alarm"]


@dataclass(slots=True)
class Counts:
    """Hits (`tp`), false alarms (`fp`) and misses (`fn`)."""

    tp: int = 0
    fp: int = 0
    fn: int = 0

    def add(self, kind: Kind) -> None:
        self.tp += kind == "hit"
        self.fp += kind == "false_alarm"
        self.fn += kind == "miss"

    def __add__(self, other: Counts) -> Counts:
        return Counts(self.tp + other.tp, self.fp + other.fp, self.fn + other.fn)

    @property
    def p(self) -> float:
        return self.tp / max(self.tp + self.fp, 1)

    @property
    def r(self) -> float:
        return self.tp / max(self.tp + self.fn, 1)

    @property
    def f(self) -> float:
        return 2 * self.tp / max(2 * self.tp + self.fp + self.fn, 1)

    def to_json(self) -> Json:
        return {"p": self.p, "r": self.r, "f": self.f, "tp": self.tp, "fp": self.fp, "fn": self.fn}


def total(counts: Iterable[Counts]) -> Counts:
    return sum(counts, Counts())


def summarize(per_label: Mapping[str, Counts]) -> Json:
    """Give the scores of each label, and their micro and macro averages.

    As in SemEval's official scorer, the macro average covers the labels in the gold data.
    """
    in_gold = [counts for counts in per_label.values() if counts.tp + counts.fn]
    macro = {
        measure: sum(getattr(counts, measure) for counts in in_gold) / max(len(in_gold), 1)
        for measure in "prf"
    }
    return {
        "micro": total(per_label.values()).to_json(),
        "macro": macro,
        "per_label": {label: per_label[label].to_json() for label in sorted(per_label)},
    }
