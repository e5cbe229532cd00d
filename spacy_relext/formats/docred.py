"""DocRED and Re-DocRED: tokens, entities as sets of mentions, and relations between entities."""

from collections import Counter
from typing import Any

from ..records import Record
from ..records.errors import RecordError
from ..records.json_form import Json
from .common.builder import Builder
from .common.json_files import json_format
from .common.json_values import (
    checked,
    identifier,
    objects,
    optional,
    other_fields,
    required,
)
from .common.offsets import is_alike
from .common.source import Source
from .common.tokenized import TokenizedText


def parse(source: Source, data: Json) -> Record:
    source.document = identifier(data.get("title"))
    tokens = TokenizedText(source, required(data, "sents", list))
    meta = other_fields(data, "title", "sents", "vertexSet", "labels")
    builder = Builder(source, Record(tokens.text, source.document, meta=meta))
    if not source.options.annotations:
        return builder.record
    for vertex in optional(data, "vertexSet", list):
        _add_entity(builder, tokens, checked(vertex, list, 'an item of "vertexSet"'))
    for label in objects(data, "labels"):
        head, tail = required(label, "h", int), required(label, "t", int)
        if not 0 <= min(head, tail) <= max(head, tail) < len(builder.entities):
            count = len(builder.entities)
            raise RecordError(f"a label joins entities {head} and {tail}, and there are {count}")
        meta = {key: value for key, value in other_fields(label, "h", "t", "r").items() if value}
        builder.relate(head, tail, identifier(label.get("r")), meta=meta)
    record = builder.finish()
    record.entities = record.entities if "vertexSet" in data else None
    record.relations = record.relations if "labels" in data else None
    return record


def _add_entity(builder: Builder, tokens: TokenizedText, vertex: list[Any]) -> None:
    mentions = [checked(item, dict, "a mention") for item in vertex]
    types = Counter(optional(mention, "type", str) for mention in mentions)
    if len(types) > 1:
        builder.cursor.repaired(
            "entities with several types, given the commonest", ", ".join(types)
        )
    index = builder.add_entity(
        builder.entity_label(max(types, key=types.__getitem__, default="")), None
    )
    for mention in mentions:
        position = [checked(number, int, '"pos"') for number in required(mention, "pos", list)]
        if len(position) != 2:
            raise RecordError(f'"pos" must be a start and an end, not {position}')
        sentence = required(mention, "sent_id", int)
        found = tokens.mention(position[0], position[1], sentence)
        builder.extend_entity(index, found)
        if found and (name := optional(mention, "name", str)):
            words = tokens.text[found.start : found.end]
            if not is_alike(words, name):
                builder.cursor.repaired(
                    "mentions whose name differs from their tokens, kept", f"{name!r}, {words!r}"
                )


FORMAT = json_format(
    parse, lambda data: "sents" in data and ("vertexSet" in data or "text" not in data)
)
