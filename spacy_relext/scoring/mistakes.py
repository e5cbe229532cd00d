"""What kinds of mistake a pipeline makes, and its most confident ones."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import product

from ..records import Offsets, Record, Relation
from .matching import Outcome, match_entities

EXAMPLES = 25
EXAMPLES_PER_CELL = 5


class Instead(Enum):
    """What stands in a confusion matrix in place of a label."""

    REVERSED = "reversed"
    NOTHING = "none"
    NO_ENTITY = "entity not found"


@dataclass(frozen=True, slots=True)
class Mistake:
    """A relation of `record`, and what the other side has for its pair.

    A miss has the score that fell short of the threshold, if its label was scored at all.
    """

    record: Record
    relation: Relation
    score: float | None
    instead: str | Instead


Cell = tuple[str | Instead, str | Instead]


class Mistakes:
    """A confusion matrix, counted by (gold, predicted), and a few examples of each mistake.

    `examples` has the first ones of each cell, those on the diagonal too. `unjudged` counts, by
    document, the predictions that are neither hits nor false alarms.
    """

    def __init__(self) -> None:
        self.confusion: Counter[Cell] = Counter()
        self.examples: defaultdict[Cell, list[Mistake]] = defaultdict(list)
        self.unjudged: Counter[str | None] = Counter()
        self.false_alarms: list[Mistake] = []
        self.misses: list[Mistake] = []
        self.unscored: list[Mistake] = []

    def add(
        self,
        gold: Record,
        predicted: Record,
        outcomes: list[Outcome],
        candidates: list[Outcome],
        tokens: Sequence[Offsets] = (),
    ) -> None:
        """Take a document's `outcomes` at the thresholds in force, and its `candidates` at 0."""
        partners = match_entities(gold.entities or [], predicted.entities or [], tokens)
        found = {index for indices in partners for index in indices}
        scores = {id(outcome.gold): outcome.score for outcome in candidates}
        missed: defaultdict[frozenset[int], list[Relation]] = defaultdict(list)
        for outcome in outcomes:
            if outcome.gold and outcome.predicted:
                hit = Mistake(predicted, outcome.predicted, outcome.score, Instead.NOTHING)
                self._count((outcome.label, outcome.label), hit)
            elif outcome.gold:
                missed[frozenset((outcome.gold.head, outcome.gold.tail))].append(outcome.gold)

        def add_miss(truth: Relation, instead: str | Instead) -> None:
            mistake = Mistake(gold, truth, scores.get(id(truth)), instead)
            self._count((str(truth.label), instead), mistake)
            (self.unscored if mistake.score is None else self.misses).append(mistake)

        # A false alarm and a miss on one pair are one confusion.
        for claim in (o.predicted for o in outcomes if o.predicted and not o.gold):
            pairs = map(frozenset, product(partners[claim.head], partners[claim.tail]))
            truth = next((missed[pair].pop() for pair in pairs if missed.get(pair)), None)
            instead: str | Instead = Instead.NOTHING
            if truth is None:
                alarm = Mistake(predicted, claim, claim.score, instead)
                self._count((instead, str(claim.label)), alarm)
            elif truth.label == claim.label:
                add_miss(truth, instead := Instead.REVERSED)
            else:
                add_miss(truth, str(claim.label))
                instead = str(truth.label)
            self.false_alarms.append(Mistake(predicted, claim, claim.score, instead))
        for pair, truths in missed.items():
            for truth in truths:
                add_miss(truth, Instead.NOTHING if pair <= found else Instead.NO_ENTITY)

        judged = sum(outcome.predicted is not None for outcome in outcomes)
        if unjudged := len(predicted.positive_relations()) - judged:
            self.unjudged[gold.id] += unjudged
        self.false_alarms.sort(key=lambda mistake: -(mistake.score or 0))
        self.misses.sort(key=lambda mistake: mistake.score or 0)
        for examples in (self.false_alarms, self.misses, self.unscored):
            del examples[EXAMPLES:]

    def _count(self, cell: Cell, example: Mistake) -> None:
        self.confusion[cell] += 1
        if self.confusion[cell] <= EXAMPLES_PER_CELL:
            self.examples[cell].append(example)
