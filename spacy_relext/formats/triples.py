"""Names without offsets: the triples of CasRel, DuIE and their like, and GLiNER2's examples."""

from collections.abc import Iterator
from typing import Any

from ..records import Record
from ..records.errors import RecordError
from ..records.json_form import Json
from .common.fields import id_field, text_fields
from .common.json_files import json_format
from .common.json_values import checked, first_item, identifier, optional, other_fields, required
from .common.shapes import Name, from_names
from .common.source import Source

Triple = tuple[Name, str | None, Name]

_LISTS = ("triple_list", "triples", "triplets", "spo_list", "relation_list", "relationMentions")
_ROLES = (("head", "tail"), ("subject", "object"), ("em1Text", "em2Text"))
_LABELS = ("relation", "predicate", "label", "type")


def parse(source: Source, data: Json) -> Record:
    id_name = id_field(data, source.options) or ""
    source.document = identifier(data.get(id_name))
    own = next((key for key in ("input", "sentText") if key in data and "text" not in data), None)
    text_key = own or text_fields(data, source.options)[0]
    annotation = data["output"] if _is_gliner(data) else data
    key = next((key for key in (*_LISTS, "relations") if key in annotation), None)
    read = ("output", "entities", "entityMentions", "entity_list")
    meta = other_fields(data, id_name, text_key, key or "", *read)
    record = Record(required(data, text_key, str), source.document, meta=meta)
    return from_names(
        source, record, _names(annotation), _triples(annotation, key) if key else None
    )


def _names(annotation: Json) -> Iterator[Name]:
    """Entities come as names by their type, or as a list."""
    for key in ("entities", "entityMentions", "entity_list"):
        if isinstance(by_type := annotation.get(key), dict):
            yield from (
                _name(n, label) for label in by_type for n in optional(by_type, label, list)
            )
        else:
            yield from map(_name, optional(annotation, key, list))


def _triples(annotation: Json, key: str) -> Iterator[Triple]:
    for item in optional(annotation, key, list):
        if isinstance(item, list) and len(item) == 3:
            yield _name(item[0]), identifier(item[1]), _name(item[2])
        elif not _roles(checked(item, dict, "a triple")):
            # GLiNER2 has the label as the key of the pair.
            yield from (
                _triple(checked(pair, dict, "a pair"), label) for label, pair in item.items()
            )
        else:
            yield _triple(item, next((item[key] for key in _LABELS if key in item), None))


def _triple(pair: Json, label: Any) -> Triple:
    if not (roles := _roles(pair)):
        raise RecordError(f'a relation needs a "head" and a "tail", not {pair!r:.60}')
    head, tail = (_name(pair[role], pair.get(f"{role}_type")) for role in roles)
    return head, identifier(label), tail


def _roles(pair: Json) -> tuple[str, str] | None:
    return next((roles for roles in _ROLES if set(roles) <= pair.keys()), None)


def _name(value: Any, label: Any = None) -> Name:
    if isinstance(value, dict):
        label = value.get("type", value.get("label", label))
        value = next((value[key] for key in ("text", "name", "@value") if key in value), value)
    label = label.get("@value") if isinstance(label, dict) else label
    return Name(checked(value, str, "a name").strip(), identifier(label))


def _is_gliner(data: Json) -> bool:
    output = data.get("output")
    return isinstance(output, dict) and ("entities" in output or "relations" in output)


def _has_names(data: Json) -> bool:
    if _is_gliner(data) or any(isinstance(data.get(key), list) for key in _LISTS):
        return True
    link = first_item(data, "relations")
    if isinstance(link, dict) and (roles := _roles(link)):
        # Spans with offsets are named by their ids, which may be strings too.
        entity = first_item(data, "entities")
        has_offsets = isinstance(entity, dict) and not entity.keys().isdisjoint(
            ("start", "mentions")
        )
        return isinstance(link[roles[0]], str | dict) and not has_offsets
    return isinstance(link, list) and list(map(type, link)) == [str, str, str]


FORMAT = json_format(parse, _has_names)
