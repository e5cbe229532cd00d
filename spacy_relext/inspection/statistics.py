"""Counts of a data set's entities, relations and candidates."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy
from spacy.tokens import Doc

from ..records import Record
from ..relations.candidates import Window
from ..relations.label_scheme import LabelScheme
from .measures import arguments, sentence_distances


@dataclass
class LabelStatistics:
    """`candidates` counts the pairs for which the label is a possible answer."""

    type_pairs: Counter[tuple[str, str]] = field(default_factory=Counter)
    across_sentences: int = 0
    candidates: int = 0
    unreachable: int = 0

    @property
    def count(self) -> int:
        return self.type_pairs.total()


@dataclass
class Statistics:
    """`losses` counts, by cause, the relations that no candidate covers."""

    documents: int = 0
    tokens: int = 0
    entities: Counter[str] = field(default_factory=Counter)
    mentions: Counter[str] = field(default_factory=Counter)
    labels: dict[str, LabelStatistics] = field(default_factory=lambda: defaultdict(LabelStatistics))
    negatives: int = 0
    candidates: int = 0
    sentence_distances: Counter[int] = field(default_factory=Counter)
    token_distances: Counter[int] = field(default_factory=Counter)
    losses: Counter[str] = field(default_factory=Counter)

    @property
    def relations(self) -> int:
        return sum(label.count for label in self.labels.values())

    @property
    def highest_recall(self) -> float:
        """The share of the relations that are candidates, given the gold entities."""
        return 1 - self.losses.total() / max(self.relations, 1)

    def add(self, record: Record, doc: Doc, windows: Sequence[Window], scheme: LabelScheme) -> None:
        self.documents += 1
        self.tokens += len(doc)
        self.entities.update(entity.label for entity in record.entities or ())
        self.mentions.update(entity.label for entity, _ in record.mentions())
        self.negatives += sum(relation.is_negative for relation in record.relations or ())
        self._add_relations(record, doc, scheme)
        # Windows overlap, so a pair can be in several.
        allowed = {
            (head, tail): labels
            for window in windows
            for (head, tail), labels in zip(
                window.entity_pairs.tolist(), window.allowed, strict=True
            )
        }
        self.candidates += len(allowed)
        if allowed:
            for label, count in zip(
                scheme.labels, numpy.sum([*allowed.values()], 0).tolist(), strict=True
            ):
                self.labels[label].candidates += count

    def _add_relations(self, record: Record, doc: Doc, scheme: LabelScheme) -> None:
        token_starts = doc.to_array("IDX").tolist()
        distances = sentence_distances(record)
        for (relation, head, tail), distance in zip(arguments(record), distances, strict=True):
            label, types = self.labels[str(relation.label)], (head.label, tail.label)
            label.type_pairs[
                min(types, types[::-1]) if relation.label in scheme.symmetric else types
            ] += 1
            if distance is not None:
                label.across_sentences += distance > 0
                self.sentence_distances[distance] += 1
                these, those = (
                    [bisect_right(token_starts, mention.start) for mention in entity.mentions]
                    for entity in (head, tail)
                )
                self.token_distances[min(abs(this - that) for this in these for that in those)] += 1
