"""Rules that read no word, and that a model must beat to be worth running."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from ..records import Offsets, Record, Relation
from ..records.json_form import Json
from ..text.sentences import sentence_distance, sentence_starts
from .relations import RelationScores

# For a head's and a tail's type: their commonest label, and how common it is.
type UsualLabels = Mapping[tuple[str, str], tuple[str, int]]

_RULES = ("adjacent entities", "entities in one sentence", "all candidates")


class TrivialRules:
    """Each links some of the pipeline's candidates, by the usual label for their two types."""

    def __init__(self, usual_labels: UsualLabels, symmetric: Collection[str]) -> None:
        self.usual_labels = usual_labels
        self.scores = {rule: RelationScores(symmetric=symmetric) for rule in _RULES}

    def add(self, gold: Record, scored: Record, tokens: Sequence[Offsets]) -> None:
        entities, starts = scored.entities or [], sentence_starts(scored.text)
        in_order = sorted((m, index) for index, e in enumerate(entities) for m in e.mentions)
        adjacent = {frozenset((this, that)) for (_, this), (_, that) in pairwise(in_order)}
        links: dict[str, list[Relation]] = {rule: [] for rule in _RULES}
        for pair in sorted({tuple(sorted((r.head, r.tail))) for r in scored.relations or ()}):
            first, second = sorted(pair, key=lambda index: sorted(entities[index].mentions)[:1])
            options = [
                (usual[1], Relation(head, tail, usual[0]))
                for head, tail in ((first, second), (second, first))
                if (usual := self.usual_labels.get((entities[head].label, entities[tail].label)))
            ]
            is_near = sentence_distance(starts, entities[first], entities[second]) == 0
            for rule, holds in zip(
                _RULES, (frozenset(pair) in adjacent, is_near, True), strict=True
            ):
                if holds and options:
                    links[rule].append(max(options, key=lambda option: option[0])[1])
        for rule, relations in links.items():
            self.scores[rule].add(gold, replace(scored, relations=relations), tokens=tokens)

    def best(self) -> Json:
        rule = max(self.scores, key=lambda name: self.scores[name].micro.f)
        return {"rule": rule, **self.scores[rule].micro.to_json()}
