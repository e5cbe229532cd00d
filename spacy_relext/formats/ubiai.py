"""UBIAI's JSON. Its "tokens" are the entities, which relations name by their first token."""

from collections.abc import Iterator

from ..records import Record
from ..records.json_form import Json
from .common.json_files import json_format
from .common.json_values import identifier, objects, optional, other_fields, required
from .common.shapes import Link, Span, from_spans, stretch
from .common.source import Source


def parse(source: Source, data: Json) -> Record:
    source.document = identifier(data.get("documentName", data.get("id")))

    def spans() -> Iterator[Span]:
        for span in objects(data, "tokens"):
            start, end = required(span, "start", int), required(span, "end", int)
            quote = stretch(start, end, optional(span, "text", str))
            yield Span(
                identifier(span.get("token_start")), identifier(span.get("entityLabel")), quote
            )

    def links() -> Iterator[Link]:
        for link in objects(data, "relations"):
            head, tail = identifier(link.get("head")), identifier(link.get("child"))
            yield Link(head, tail, identifier(link.get("relationLabel")))

    meta = other_fields(data, "documentName", "id", "document", "tokens", "relations")
    record = Record(required(data, "document", str), source.document, meta=meta)
    return from_spans(source, record, spans(), links() if "relations" in data else None)


FORMAT = json_format(parse, lambda data: "tokens" in data and isinstance(data.get("document"), str))
