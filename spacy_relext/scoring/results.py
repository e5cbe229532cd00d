"""Everything that an evaluation measures, gathered one document at a time."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from ..records import Offsets, Record
from ..records.json_form import Json
from .calibration import Calibration
from .curves import Curve
from .entities import EntityScores
from .interval import Bootstrap
from .matching import has_ids, match_relations
from .mistakes import Mistakes
from .relations import RelationScores
from .trivial_rules import TrivialRules, UsualLabels


class Evaluation:
    """The scores of predictions at the given thresholds, and of their candidates at any other."""

    def __init__(
        self,
        thresholds: Mapping[str, float],
        *,
        symmetric: Collection[str] = (),
        given_entities: bool = False,
        usual_labels: UsualLabels | None = None,
    ) -> None:
        self.thresholds = dict(thresholds)
        self.symmetric = symmetric
        self.given_entities = given_entities
        self.documents = 0
        self.unannotated = 0
        self.by_mention = RelationScores(symmetric=symmetric)
        self.by_id = RelationScores(by="id", symmetric=symmetric)
        self.strict = RelationScores(by="strict", symmetric=symmetric)
        self.bootstrap = Bootstrap()
        self.rules = TrivialRules(usual_labels, symmetric) if usual_labels else None
        self.entities = EntityScores()
        self.entity_ids = EntityScores(by="id")
        self.calibration = Calibration()
        self.curves: defaultdict[str, Curve] = defaultdict(Curve)
        self.mistakes = Mistakes()
        self._gold_has_ids = False

    def add(self, gold: Record, scored: Record, *, tokens: Sequence[Offsets] = ()) -> None:
        """Count one document. `scored` has every candidate, those below the thresholds too."""
        if gold.relations is None:
            self.unannotated += 1
            return
        self.documents += 1
        self._gold_has_ids |= any(has_ids(gold, relation) for relation in gold.relations)
        kept = [
            relation
            for relation in scored.positive_relations()
            if relation.score is None
            or relation.score >= self.thresholds.get(str(relation.label), 0)
        ]
        predicted = replace(scored, relations=kept)
        outcomes = self.by_mention.add(gold, predicted, tokens=tokens)
        self.by_id.add(gold, predicted)
        self.bootstrap.add(outcomes)
        if self.rules:
            self.rules.add(gold, scored, tokens)
        if not self.given_entities:
            self.strict.add(gold, predicted)
            self.entities.add(gold, predicted)
            self.entity_ids.add(gold, predicted)

        candidates = match_relations(gold, scored, symmetric=self.symmetric, tokens=tokens)
        self.calibration.add(candidates)
        for candidate in candidates:
            self.curves[candidate.label].add(candidate)
        self.mistakes.add(gold, predicted, outcomes, candidates, tokens)

    def to_json(self) -> Json:
        """Give the scores. Those that do not apply are None."""
        has_ids, found = self._gold_has_ids, not self.given_entities
        return {
            "documents": self.documents,
            "unannotated_documents": self.unannotated,
            "given_entities": self.given_entities,
            "thresholds": self.thresholds,
            "relations": {
                "by_mention": self.by_mention.to_json(),
                "by_id": self.by_id.to_json() if has_ids else None,
                "strict": self.strict.to_json() if found else None,
            },
            "f_interval": self.bootstrap.interval(),
            "trivial_rule": self.rules.best() if self.rules else None,
            "entities": {
                "by_span": self.entities.to_json() if found else None,
                "by_id": self.entity_ids.to_json() if found and has_ids else None,
            },
            "calibration": {"ece": self.calibration.error, "candidates": self.calibration.count},
        }
