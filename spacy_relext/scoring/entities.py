"""Entity scores, summed over documents."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Literal

from ..records import Entity, Mention, Record
from ..records.ids import plain_id
from ..records.json_form import Json
from .counts import Counts, summarize


class EntityScores:
    """Score mentions by type and exact offsets, or each document's set of (type, id)."""

    def __init__(self, *, by: Literal["span", "id"] = "span") -> None:
        self.by = by
        self.per_label: defaultdict[str, Counts] = defaultdict(Counts)

    def add(self, gold: Record, predicted: Record) -> None:
        """Count one document. In partial gold, only mentions that touch a gold one are wrong."""
        if gold.entities is None:
            return
        truths, found = self._items(gold.mentions()), self._items(predicted.mentions())
        judged = self._items(_touching(gold, predicted)) if "entities" in gold.partial else found
        for item in truths:
            self.per_label[item[0]].add("hit" if item in found else "miss")
        for label, _ in judged - truths:
            self.per_label[label].add("false_alarm")

    def to_json(self) -> Json:
        return summarize(self.per_label)

    def _items(self, mentions: Iterable[tuple[Entity, Mention]]) -> set[tuple[str, Hashable]]:
        if self.by == "id":
            return {(entity.label, plain_id(entity.id)) for entity, _ in mentions if entity.id}
        return {(entity.label, (mention.start, mention.end)) for entity, mention in mentions}


def _touching(gold: Record, predicted: Record) -> list[tuple[Entity, Mention]]:
    covered = {offset for _, m in gold.mentions() for offset in range(m.start, m.end)}
    return [
        (e, m) for e, m in predicted.mentions() if not covered.isdisjoint(range(m.start, m.end))
    ]
