"""doccano's JSONL, from projects with relations and from those with spans alone."""

from collections.abc import Iterator

from ..records import Record
from ..records.json_form import Json
from .common.json_files import json_format
from .common.json_values import (
    checked,
    first_item,
    identifier,
    numbers,
    objects,
    optional,
    other_fields,
    required,
)
from .common.shapes import Link, Span, from_spans, stretch
from .common.source import Source

_SPAN_KEYS = ("entities", "label", "labels", "annotations")


def parse(source: Source, data: Json) -> Record:
    source.document = identifier(data.get("id"))
    text_key, spans_key = "text" if "text" in data else "data", _spans_key(data) or "entities"
    meta = other_fields(data, "id", text_key, spans_key, "relations", "meta")
    meta = {key: value for key, value in meta.items() if value} | optional(data, "meta", dict)
    record = Record(required(data, text_key, str), source.document, meta=meta)

    def spans() -> Iterator[Span]:
        for index, item in enumerate(optional(data, spans_key, list)):
            if isinstance(item, list):
                start, end = numbers(item[:2], 2, "a span")
                yield Span(str(index), identifier(item[-1]), stretch(start, end))
            else:
                span = checked(item, dict, "a span")
                start, end = required(span, "start_offset", int), required(span, "end_offset", int)
                quote = stretch(start, end)
                yield Span(identifier(span.get("id", index)), identifier(span.get("label")), quote)

    def links() -> Iterator[Link]:
        for link in objects(data, "relations"):
            head, tail = identifier(link.get("from_id")), identifier(link.get("to_id"))
            yield Link(head, tail, identifier(link.get("type")))

    return from_spans(source, record, spans(), links() if "relations" in data else None)


def _spans_key(data: Json) -> str | None:
    for key in _SPAN_KEYS:
        span = first_item(data, key)
        if isinstance(span, dict) and "start_offset" in span:
            return key
        if isinstance(span, list) and list(map(type, span)) == [int, int, str]:
            return key
    # An export of spans alone has "Comments", which tells its empty list from any other.
    return "label" if data.get("label") == [] and "Comments" in data else None


def _is_example(data: Json) -> bool:
    link = first_item(data, "relations")
    has_own_links = link is None or (isinstance(link, dict) and "from_id" in link)
    return has_own_links and ("text" in data or "data" in data) and bool(_spans_key(data))


FORMAT = json_format(parse, _is_example)
