"""Entities that are known by knowledge-base ids, as in PubTator and BioC."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from ...records import Mention, Record
from ...records.ids import NO_ID, plain_id
from ...records.json_form import Json
from .builder import GENERIC_ENTITY, Builder
from .report import Cursor

# Stands in for the id of an entity that has none, and is removed again on reading.
LOCAL_PREFIX = "_:"
COMPOSITE_NOTE = "parts of composite mentions, folded into the whole mention"

_PLAIN_ID = re.compile(r"-1?|(\w+:)?[A-Za-z_]*\d+(\(Tax:\d+\))?|CVCL[_:]\w+")
_VARIANT_ID = re.compile(r"\w?\|[A-Za-z]+\|.*")
_NCBI_PREFIX = re.compile(r"(?i)^(ncbigene|ncbitaxon|gene|tax):")
_SPECIES = ("Species", "OrganismTaxon")


@lru_cache(maxsize=16_384)
def composite_ids(written: str) -> tuple[str, ...]:
    """Give the ids of a composite mention. `|`, `,` and `;` also occur inside single ids."""
    written = written.strip()
    parts = [part.strip() for part in re.split(r"[|,;]", written)]
    if not all(_PLAIN_ID.fullmatch(part) for part in parts if part):
        parts = written.split(",")
        if not all(_VARIANT_ID.fullmatch(part) or _PLAIN_ID.fullmatch(part) for part in parts):
            parts = [written]
    return tuple(dict.fromkeys(part for part in parts if part not in NO_ID))


class ConceptBuilder(Builder):
    """Fills a record in which mentions with the same label and id are one entity."""

    def __init__(self, cursor: Cursor, record: Record, related_ids: Collection[str]) -> None:
        super().__init__(cursor, record)
        self.related_ids = related_ids
        self.by_id: dict[str, dict[str, int]] = {}

    def ids(self, written: str) -> tuple[str, ...]:
        """Split a mention's id, unless a relation names it whole."""
        ids = composite_ids(written)
        return (written.strip(),) if len(ids) > 1 and written.strip() in self.related_ids else ids

    def add_concepts(
        self, label: str, mention: Mention | None, ids: Sequence[str], meta: Json | None = None
    ) -> list[int]:
        """Add a mention to the entity of each id, or to one of its own if there is no id."""
        if not ids:
            return [self.add_entity(label, mention, None, meta)]
        indices = []
        for id in ids:
            by_label = self.by_id.setdefault(id, {})
            if label in by_label:
                self.extend_entity(by_label[label], mention)
            else:
                public_id = None if id.startswith(LOCAL_PREFIX) else id
                by_label[label] = self.add_entity(label, mention, public_id, dict(meta or {}))
            indices.append(by_label[label])
        return indices

    def labels_of(self, id: str) -> dict[str, int]:
        """The entities that a relation may mean by this id, by their labels."""
        if id in self.by_id:
            return self.by_id[id]
        # A variant's id is a list of facts, and relations give only some of them.
        facts = _facts(id)
        for known, by_label in self.by_id.items():
            if facts <= _facts(known):
                return by_label
        return {}

    def argument(self, id: str, label: str | None = None) -> int:
        """The entity that a relation names. One without mentions is made if there is none."""
        by_label = self.labels_of(id)
        if not by_label or (label == "Gene" and all(name in _SPECIES for name in by_label)):
            self.cursor.repaired("ids in relations that no mention has, kept as entities", id)
            return self.add_concepts(label or GENERIC_ENTITY, None, [id])[0]
        if id not in self.by_id:
            self.cursor.repaired("ids in relations that mentions spell another way, matched", id)
        if label in by_label:
            return by_label[label]
        # Genes and species both have plain numbers, and species are seldom related.
        choices = [name for name in by_label if name not in _SPECIES] or list(by_label)
        if len(choices) > 1:
            self.cursor.repaired("ids in relations that have several labels, given the first", id)
        return by_label[choices[0]]


def _facts(id: str) -> set[str]:
    return set(_NCBI_PREFIX.sub("", plain_id(id)).split(";"))


def written_ids(record: Record) -> list[str | None]:
    """Give each entity's id, or a local one if mentions or relations need it."""
    related = {index for r in record.relations or () for index in (r.head, r.tail)}
    return [
        entity.id
        or (f"{LOCAL_PREFIX}{index}" if index in related or len(entity.mentions) != 1 else None)
        for index, entity in enumerate(record.entities or ())
    ]


def report_merged_entities(record: Record, cursor: Cursor) -> None:
    """Report the entities that a format of concept ids cannot tell apart, or cannot list."""
    entities = record.entities or []
    keys = [(entity.label, entity.id) for entity in entities if entity.id]
    cursor.lost("entities with the same id as another, merged", count=len(keys) - len(set(keys)))
    related = {index for r in record.relations or () for index in (r.head, r.tail)}
    unseen = sum(not e.mentions and index not in related for index, e in enumerate(entities))
    cursor.lost("entities without mentions or relations", count=unseen)


def mentions_with_ids(
    record: Record, ids: Sequence[str | None]
) -> list[tuple[Mention, str, str, list[int]]]:
    """List (mention, label, id as written, entities) in text order, joining composite ids."""
    owners: dict[tuple[Mention, str], list[int]] = {}
    for index, entity in enumerate(record.entities or ()):
        for mention in entity.mentions:
            owners.setdefault((mention, entity.label), []).append(index)
    rows = []
    for (mention, label), indices in sorted(owners.items()):
        names = tuple(ids[index] or "-" for index in indices)
        if composite_ids("|".join(names)) == names:
            rows.append((mention, label, "|".join(names), indices))
        else:
            rows += [(mention, label, ids[index] or "-", [index]) for index in indices]
    return rows
