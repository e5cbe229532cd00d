"""Relation scores, summed over documents."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from ..records import Offsets, Record
from ..records.json_form import Json
from .counts import Counts, summarize, total
from .matching import MatchBy, Outcome, has_ids, match_relations


class RelationScores:
    """Add up the outcomes of `match_relations`, by label and by sentence distance."""

    def __init__(self, *, by: MatchBy = "mention", symmetric: Collection[str] = ()) -> None:
        self.by = by
        self.symmetric = symmetric
        self.per_label: defaultdict[str, Counts] = defaultdict(Counts)
        self.per_distance: defaultdict[int | None, Counts] = defaultdict(Counts)
        self.without_ids = 0

    def add(
        self, gold: Record, predicted: Record, *, tokens: Sequence[Offsets] = ()
    ) -> list[Outcome]:
        """Count one document, and give its outcomes."""
        outcomes = match_relations(
            gold, predicted, by=self.by, symmetric=self.symmetric, tokens=tokens
        )
        for outcome in outcomes:
            self.per_label[outcome.label].add(outcome.kind)
            self.per_distance[outcome.distance].add(outcome.kind)
        if self.by == "id" and gold.relations is not None:
            relations = predicted.positive_relations()
            self.without_ids += sum(not has_ids(predicted, relation) for relation in relations)
        return outcomes

    @property
    def micro(self) -> Counts:
        return total(self.per_label.values())

    def to_json(self) -> Json:
        """Give every score. `within_sentence`, `across_sentences` and `no_mention` sum to micro."""
        across = total(counts for distance, counts in self.per_distance.items() if distance)
        scores = summarize(self.per_label) | {
            "within_sentence": self.per_distance.get(0, Counts()).to_json(),
            "across_sentences": across.to_json(),
            "no_mention": self.per_distance.get(None, Counts()).to_json(),
        }
        if self.by == "id":
            scores["predictions_without_ids"] = self.without_ids
        return scores
