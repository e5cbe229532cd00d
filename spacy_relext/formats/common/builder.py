"""Assemble a record's entities and relations from what a file lists."""

import math
from typing import Any

from ...records import Entity, Mention, Record, Relation
from ...records.json_form import Json
from .offsets import Quote, locate
from .report import Cursor

GENERIC_ENTITY = "ENTITY"
GENERIC_RELATION = "RELATED"


class Builder:
    """Fills a record in which each entity is one mention. Entities are known by their index."""

    def __init__(self, cursor: Cursor, record: Record) -> None:
        self.cursor = cursor
        self.record = record
        self.entities: list[Entity] = []
        self.relations: list[Relation] = []
        self.without_mention: set[int] = set()

    def add_mention(
        self, label: str | None, quote: Quote, id: str | None = None, meta: Json | None = None
    ) -> int:
        mention = locate(self.cursor, self.record.text, quote)
        return self.add_entity(self.entity_label(label), mention, id, meta)

    def add_entity(
        self, label: str, mention: Mention | None, id: str | None = None, meta: Json | None = None
    ) -> int:
        if mention is None:
            self.without_mention.add(len(self.entities))
        self.entities.append(Entity(label, [mention] if mention else [], id, meta or {}))
        return len(self.entities) - 1

    def extend_entity(self, index: int, mention: Mention | None) -> None:
        if mention:
            self.entities[index].mentions.append(mention)
            self.without_mention.discard(index)

    def entity_label(self, label: str | None) -> str:
        if not (label := label and label.strip()):
            self.cursor.repaired(f"mentions and arguments with no label, labelled {GENERIC_ENTITY}")
        return label or GENERIC_ENTITY

    def relate(self, head: int, tail: int, label: str | None, **details: Any) -> Relation:
        if not (label := label and label.strip()):
            self.cursor.repaired(f"relations with no label, labelled {GENERIC_RELATION}")
        self.relations.append(Relation(head, tail, label or GENERIC_RELATION, **details))
        return self.relations[-1]

    def finish(self) -> Record:
        """An entity whose mentions were all lost stays only if a relation needs it."""
        for entity in self.entities:
            if len(entity.mentions) > 1:
                distinct = list(dict.fromkeys(entity.mentions))
                if repeats := len(entity.mentions) - len(distinct):
                    self.cursor.repaired("mentions listed twice, merged", count=repeats)
                    entity.mentions = distinct
        if self.without_mention:
            self._drop(self.without_mention - {i for r in self.relations for i in (r.head, r.tail)})
        self.record.entities, self.record.relations = self.entities, self.relations
        return self.record

    def _drop(self, indices: set[int]) -> None:
        kept = [index for index in range(len(self.entities)) if index not in indices]
        renumbered = {old: new for new, old in enumerate(kept)}
        self.entities = [self.entities[index] for index in kept]
        for relation in self.relations:
            relation.head, relation.tail = renumbered[relation.head], renumbered[relation.tail]


def as_score(value: Any) -> float | None:
    """Give a score that may be written as a string, or None if it is no number."""
    try:
        score = float(value)
    except TypeError, ValueError, OverflowError:
        return None
    return score if math.isfinite(score) else None
