"""What a relation extractor learns about its labels before it sees any weights."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy

from ..records import Record
from ..text.sentences import find_breaks, sentence_distance
from ..text.typography import plain_text


@dataclass(frozen=True)
class LabelScheme:
    """Labels, entity types, and the (head type, label, tail type) `triples` seen in training.

    `across_paragraphs` says whether any relation's entities shared no paragraph, and
    `entity_level` whether any entity had several mentions.
    """

    labels: list[str] = field(default_factory=list)
    counts: list[int] = field(default_factory=list)
    symmetric: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    triples: list[list[str]] = field(default_factory=list)
    across_paragraphs: bool = False
    entity_level: bool = False

    def extended(self, records: Iterable[Record], symmetric: Iterable[str] = ()) -> LabelScheme:
        """Add what these records show. Known labels and types keep their places."""
        counts = dict(zip(self.labels, self.counts, strict=True))
        both_ways, types = {*self.symmetric, *symmetric}, set(self.types)
        triples = {tuple(triple) for triple in self.triples}
        across, entity_level = self.across_paragraphs, self.entity_level
        for record in records:
            entities = record.entities or []
            paragraphs = find_breaks(plain_text(record.text)).paragraphs
            types.update(entity.label for entity in entities)
            entity_level |= any(len(entity.mentions) > 1 for entity in entities)
            for relation in record.positive_relations():
                head, tail, label = entities[relation.head], entities[relation.tail], relation.label
                assert label is not None
                counts[label] = counts.get(label, 0) + 1
                triples.add((head.label, label, tail.label))
                across |= len(paragraphs) > 1 and bool(sentence_distance(paragraphs, head, tail))
                if relation.symmetric:
                    both_ways.add(label)
        labels = self.labels + sorted(counts.keys() - self.labels)
        return LabelScheme(
            labels=labels,
            counts=[counts[label] for label in labels],
            symmetric=[label for label in labels if both_ways & {label, "all"}],
            types=self.types + sorted(types - set(self.types)),
            triples=sorted(map(list, triples)),
            across_paragraphs=across,
            entity_level=entity_level,
        )

    @cached_property
    def type_numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.types)}

    @cached_property
    def label_numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.labels)}

    @cached_property
    def allowed(self) -> numpy.ndarray:
        """(head type, tail type, head comes first, label): may the label join such a pair?

        A symmetric label is asked about once a pair: with the type that has the lower number as
        the head or, within one type, the entity that comes first.
        """
        table = numpy.zeros((len(self.types), len(self.types), 2, len(self.labels)), dtype=bool)
        for head_type, label, tail_type in self.triples:
            head, tail = self.type_numbers[head_type], self.type_numbers[tail_type]
            orders = [0, 1]
            if label in self.symmetric:
                head, tail = sorted((head, tail))
                orders = [1] if head == tail else orders
            table[head, tail, orders, self.label_numbers[label]] = True
        return table
