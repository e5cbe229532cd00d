"""Read a BioC document, given in its JSON form whether it came from JSON or XML."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from ...records import Passage, Record
from ...records.json_form import Json
from ..common.builder import as_score
from ..common.concepts import COMPOSITE_NOTE, ConceptBuilder
from ..common.fields import year_in
from ..common.json_values import identifier, objects, optional, other_fields, required
from ..common.offsets import Quote, locate
from ..common.sections import REFERENCES, drop_references, section_named
from ..common.source import Source
from .passages import Piece, lay_out

# The infons that may hold each value, in lower case and in order of preference.
ENTITY_LABEL_KEYS = ("type", "entity_type", "entitytype", "label", "category")
ID_KEYS = (
    "identifier",
    "mesh",
    "ncbi gene",
    "ncbi gene identifier",
    "ncbi taxonomy",
    "cui",
    "concept_id",
    "conceptid",
)
RELATION_LABEL_KEYS = ("relation type", "event type", "relation", "relation_type", "type", "label")
ARGUMENT_KEYS = (
    ("role1", "role2"),
    ("entity1", "entity2"),
    ("chemical", "disease"),
    ("gene1", "gene2"),
    ("arg1", "arg2"),
    ("subject", "object"),
)
_HEAD_ROLES = {"arg1", "role1", "entity1", "subj", "subject", "head", "source", "agent", "cause"}
_TAIL_ROLES = {"arg2", "role2", "entity2", "obj", "object", "tail", "target", "theme", "effect"}
_STRUCTURE = ("id", "_id", "bioctype", "infons", "passages", "annotations", "relations", "version")

# An argument that infons give: its id, and its label if they say.
Concept = tuple[str, str | None]


def separator_after(kinds: list[str]) -> str:
    """What stands before the next passage: a space after the title, as in PubTator."""
    return " " if kinds in ([], ["title"]) else "\n"


def parse_document(source: Source, data: Json) -> Record:
    # PubTator3 gives a full text its PMC number, and the same paper's abstract its PMID.
    source.document = (
        identifier(data.get("pmid")) or identifier(data.get("id")) or ""
    ).strip() or None
    parts = _Parts(source, data)
    quotes = [(_quote(annotation), piece) for annotation, piece, _ in parts.annotations]
    layout = lay_out(source, parts.pieces, quotes)
    extra = other_fields(data, *_STRUCTURE, "pmid", "relations_display", "text")
    meta = {key: value for key, value in extra.items() if value} | optional(data, "infons", dict)
    if year := year_in(str(parts.year or meta.get("date"))):
        meta.setdefault("year", year)
    record = Record(layout.text, source.document, meta=meta)
    for kind, first, last in parts.passages:
        end = layout.starts[last] + len(parts.pieces[last].text)
        record.passages.append(Passage(layout.starts[first], end, kind))
    document = _Document(source, record, [relation for relation, _ in parts.relations])
    for (annotation, _, scope), quote in zip(parts.annotations, layout.quotes, strict=True):
        document.add_annotation(annotation, quote, scope)
    for relation, scope in parts.relations:
        document.add_relation(relation, scope)
    document.finish()
    # Annotated references stay, since they are part of a corpus. Mining drops them by their kind.
    if not record.entities:
        drop_references(source, record)
    return record


def _section(name: str) -> str:
    return section_named(name) or name.lower()


class _Parts:
    """The texts, annotations and relations of every level. A scope numbers one container."""

    def __init__(self, source: Source, data: Json) -> None:
        self.is_annotated = source.options.annotations
        self.year: str | None = None
        self.pieces: list[Piece] = []
        self.passages: list[tuple[str, int, int]] = []
        self.annotations: list[tuple[Json, int | None, int]] = []
        self.relations: list[tuple[Json, int]] = []
        kinds: list[str] = []
        passages = objects(data, "passages")
        for passage in passages:
            infons = _Infons(passage)
            own, section = infons.take("type"), infons.take("section_type", "section")
            kind = own or section or ""
            if not self.pieces:
                self.year = infons.take("year")
            first = len(self.pieces)
            has_text = self._add(passage, separator_after(kinds))
            for sentence in objects(passage, "sentences"):
                separator = " " if len(self.pieces) > first else separator_after(kinds)
                self._add(sentence, None if has_text else separator)
            if len(self.pieces) > first:
                # Two passages without types are a title and an abstract, as in BioRED's JSON.
                kinds = [*kinds[:1], kind or ("title" if len(passages) == 2 else "")]
                if kind:
                    named = _section(section) if section else REFERENCES if kind == "ref" else kind
                    self.passages.append((named, first, len(self.pieces) - 1))
            source.lost("infons of passages besides their type", count=bool(infons.rest))
        # A few exports have the text on the document, with or without passages.
        self._add({"offset": 0} | data, None if self.pieces else " ")

    def _add(self, container: Json, separator: str | None) -> bool:
        piece = None
        if separator and (text := optional(container, "text", str)):
            piece = len(self.pieces)
            self.pieces.append(Piece(optional(container, "offset", int), text, separator))
        scope = id(container)
        if self.is_annotated:
            self.annotations += [(item, piece, scope) for item in objects(container, "annotations")]
            self.relations += [(item, scope) for item in objects(container, "relations")]
        return piece is not None


class _Infons:
    """Infons, found whatever the case of their keys. `rest` has those not yet taken."""

    def __init__(self, owner: Json) -> None:
        self.rest = dict(optional(owner, "infons", dict))
        self.keys = {key.lower(): key for key in self.rest}

    def pop(self, key: str) -> Any:
        return self.rest.pop(self.keys.get(key, ""), None)

    def take(self, *keys: str) -> str | None:
        for key in keys:
            if key in self.keys and (value := identifier(self.pop(key))):
                return value.strip()
        return None

    def take_arguments(self) -> list[Concept]:
        for pair in ARGUMENT_KEYS:
            if all(key in self.keys for key in pair):
                return [self._take_concept(key) for key in pair]
        return []

    def _take_concept(self, key: str) -> Concept:
        value = self.pop(key)
        if isinstance(value, dict):
            return str(value.get("identifier")), identifier(value.get("type"))
        label, bar, id = str(value).strip().partition("|")
        if key.startswith("role") and bar:
            return id, label
        label = key.rstrip("12").title()
        return str(value).strip(), label if label in ("Chemical", "Disease", "Gene") else None


class _Document(ConceptBuilder):
    """Resolves relations that name concepts in their infons, or annotations in their nodes."""

    def __init__(self, source: Source, record: Record, relations: list[Json]) -> None:
        named = {id for relation in relations for id, _ in _Infons(relation).take_arguments()}
        super().__init__(source, record, named)
        # Some exports number the annotations of each passage from the start.
        self.annotations: dict[tuple[int | None, str], list[int]] = {}
        self.triggers = {
            str(relation.get("id")): str(node.get("refid"))
            for relation in relations
            for node in objects(relation, "nodes")
            if _role(node) == "trigger"
        }

    def add_annotation(self, annotation: Json, quote: Quote, scope: int) -> None:
        infons = _Infons(annotation)
        if infons.take("compositerole") == "IndividualMention":
            self.cursor.repaired(COMPOSITE_NOTE, quote.text or "")
            return
        label = self.entity_label(infons.take(*ENTITY_LABEL_KEYS))
        ids = self.ids(infons.take(*ID_KEYS) or "")
        mention = locate(self.cursor, self.record.text, quote)
        indices = self.add_concepts(label, mention, ids, infons.rest)
        id = str(annotation.get("id"))
        self.annotations[scope, id] = self.annotations[None, id] = indices

    def add_relation(self, relation: Json, scope: int) -> None:
        infons = _Infons(relation)
        label = infons.take(*RELATION_LABEL_KEYS)
        concepts = infons.take_arguments()
        score, symmetric = as_score(infons.pop("score")), infons.take("symmetric") == "true"
        nodes = list(self._node_entities(relation, scope))
        if concepts:
            sides = [self._concept_entities(concept, scope) for concept in concepts]
        elif len(nodes) == 2 and all(nodes):
            sides = nodes
        else:
            reason = "whose argument is not defined" if len(nodes) == 2 else "without two arguments"
            self.cursor.lost(f"relations {reason}", str(relation.get("id") or label))
            return
        for head, tail in product(*sides):
            self.relate(head, tail, label, score=score, symmetric=symmetric, meta=dict(infons.rest))

    def _concept_entities(self, concept: Concept, scope: int) -> list[int]:
        id, label = concept
        is_reference = label is None and not id.isdecimal() and not self.labels_of(id)
        return (is_reference and self._annotated(id, scope)) or [self.argument(id, label)]

    def _node_entities(self, relation: Json, scope: int) -> Iterator[list[int]]:
        nodes = objects(relation, "nodes")
        arguments = [node for node in nodes if _role(node) != "trigger"]
        if len(arguments) < len(nodes):
            arguments.sort(key=_role)
        arguments.sort(key=lambda node: (_role(node) in _TAIL_ROLES) - (_role(node) in _HEAD_ROLES))
        for node in arguments:
            id = str(node.get("refid"))
            yield self._annotated(id, scope) or self._annotated(self.triggers.get(id, ""), scope)

    def _annotated(self, id: str, scope: int) -> list[int]:
        return self.annotations.get((scope, id)) or self.annotations.get((None, id), [])


def _role(node: Json) -> str:
    return str(node.get("role")).lower()


def _quote(annotation: Json) -> Quote:
    pieces = []
    for location in objects(annotation, "locations"):
        start = required(location, "offset", int)
        pieces.append((start, start + required(location, "length", int)))
    return Quote(tuple(pieces), optional(annotation, "text", str) or None)
