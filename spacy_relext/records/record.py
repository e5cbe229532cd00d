"""A document with its entities and relations.

Offsets count Unicode code points in the record's text, and ends are exclusive.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

FORMAT_VERSION = 1

# Labels that corpora use for "these two are unrelated", in lower case.
NEGATIVE_LABELS = frozenset({"other", "na", "n/a", "none", "nil", "unrelated"}) | {
    f"{no}{joint}{what}"
    for joint in ("", " ", "-", "_")
    for no, what in (("no", "rel"), ("no", "relation"), ("not", "related"))
}

Offsets = tuple[int, int]


@dataclass(frozen=True, slots=True, order=True)
class Mention:
    """A stretch of text. `start` and `end` enclose the `fragments` of a gapped one."""

    start: int
    end: int
    fragments: tuple[Offsets, ...] = ()


@dataclass(slots=True)
class Entity:
    """Every mention of one thing or, in mention-level data, a single mention."""

    label: str
    mentions: list[Mention]
    id: str | None = None
    meta: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Evidence:
    """The two mentions that carried a score, and the context tokens that connect them."""

    head: Offsets
    tail: Offsets
    bridge: tuple[Offsets, ...] = ()


@dataclass(slots=True)
class Relation:
    """A link between two of the record's entities. A `label` of None says there is none."""

    head: int
    tail: int
    label: str | None
    score: float | None = None
    symmetric: bool = False
    evidence: Evidence | None = None
    meta: dict[str, Any] = field(default_factory=dict)

    @property
    def is_negative(self) -> bool:
        """Whether this says that the pair is unrelated."""
        return self.label is None or self.label.lower() in NEGATIVE_LABELS


@dataclass(frozen=True, slots=True)
class Passage:
    """A title, abstract or section."""

    start: int
    end: int
    kind: str


@dataclass(slots=True)
class Record:
    """A document. `entities` and `relations` are None where nobody has annotated them.

    `partial` names the annotations ("entities", "relations") in which what is not listed
    is unknown rather than absent.
    """

    text: str
    id: str | None = None
    entities: list[Entity] | None = None
    relations: list[Relation] | None = None
    passages: list[Passage] = field(default_factory=list)
    partial: tuple[str, ...] = ()
    meta: dict[str, Any] = field(default_factory=dict)

    def mentions(self) -> Iterator[tuple[Entity, Mention]]:
        """Yield each mention with its entity; a composite mention comes once for each."""
        for entity in self.entities or ():
            for mention in entity.mentions:
                yield entity, mention

    def positive_relations(self) -> list[Relation]:
        """The relations that hold, without those that mark a pair as unrelated."""
        return [relation for relation in self.relations or () if not relation.is_negative]
