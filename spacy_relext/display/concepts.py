"""Which entities of different documents are the same, by the rule that `summarize` follows."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ..records import Entity, Record
from ..records.json_form import Json
from ..text.excerpts import name_of

# A type with an id or, lacking one, with a name in lower case.
_Key = tuple[str, bool, str]


class Concepts:
    """Each is named as the relations of `records` most often name it. `gold` adds to them."""

    def __init__(self, records: Sequence[Record], gold: Sequence[Record]) -> None:
        self._names: defaultdict[_Key, dict[str, None]] = defaultdict(dict)
        self._uses: defaultdict[_Key, Counter[str]] = defaultdict(Counter)
        self._keys: dict[int, _Key] = {}
        for record in (*records, *gold):
            for entity in record.entities or ():
                name = _name(record, entity)
                key = entity.label, bool(entity.id), entity.id or name.lower()
                self._keys[id(entity)] = key
                names = self._names[key]
                names[name] = None
                for mention in entity.mentions:
                    if not mention.fragments:
                        names[record.text[mention.start : mention.end]] = None
        for record in records:
            entities = record.entities or []
            for relation in record.positive_relations():
                for entity in entities[relation.head], entities[relation.tail]:
                    self._uses[self._keys[id(entity)]][_name(record, entity)] += 1
        self._numbers = {key: number for number, key in enumerate(sorted(self._names))}

    def number_of(self, entity: Entity) -> int:
        return self._numbers[self._keys[id(entity)]]

    def to_json(self) -> list[Json]:
        return [self._concept(key) for key in self._numbers]

    def _concept(self, key: _Key) -> Json:
        label, has_id, kb_id = key
        names, uses = list(self._names[key]), self._uses[key]
        name = min(uses, key=lambda name: (-uses[name], name), default=names[0])
        return {"name": name, "type": label, "id": kb_id if has_id else None, "names": names}


def _name(record: Record, entity: Entity) -> str:
    return " ".join(name_of(record, entity).split())
