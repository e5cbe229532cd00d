"""MedCATtrainer's export: projects of documents, whose spans are linked to concepts."""

from collections.abc import Iterator

from ..records import Record
from ..records.json_form import Json
from .common.builder import GENERIC_ENTITY
from .common.json_files import json_format
from .common.json_values import first_item, identifier, objects, optional, required
from .common.shapes import Link, Span, from_spans, stretch
from .common.source import Source

_REJECTIONS = ("deleted", "killed", "irrelevant")
_APPROVALS = ("alternative", "manually_created")


def parse(source: Source, data: Json) -> Record:
    source.document = identifier(data.get("name")) or identifier(data.get("id"))

    def spans() -> Iterator[Span]:
        for span in objects(data, "annotations"):
            if source.is_by_annotator(span.get("user")) and _is_accepted(source, span):
                start, end = required(span, "start", int), required(span, "end", int)
                quote = stretch(start, end, optional(span, "value", str))
                meta = {"attributes": tasks} if (tasks := _meta_annotations(span)) else None
                key, id = identifier(span.get("id")), identifier(span.get("cui"))
                yield Span(key, GENERIC_ENTITY, quote, id, meta)

    def links() -> Iterator[Link]:
        for link in objects(data, "relations"):
            if source.is_by_annotator(link.get("user")):
                head, tail = (identifier(link.get(f"{end}_entity")) for end in ("start", "end"))
                yield Link(head, tail, identifier(link.get("relation")))

    record = Record(required(data, "text", str), source.document)
    return from_spans(source, record, spans(), links() if "relations" in data else None)


def _is_accepted(source: Source, span: Json) -> bool:
    is_right = span.get("correct") is not False or any(map(span.get, _APPROVALS))
    accepted = (
        is_right and span.get("validated") is not False and not any(map(span.get, _REJECTIONS))
    )
    source.lost("spans that were not accepted", count=not accepted)
    return accepted


def _meta_annotations(span: Json) -> Json:
    """Answers such as whether the concept is negated, in an object or in a list."""
    tasks = span.get("meta_anns")
    listed = list(tasks.values()) if isinstance(tasks, dict) else tasks
    return {str(t.get("name")): t.get("value") for t in objects({"meta_anns": listed}, "meta_anns")}


def _is_document(data: Json) -> bool:
    span = first_item(data, "annotations")
    is_empty = data.get("annotations") == [] and {"name", "text"} <= data.keys()
    return is_empty or (isinstance(span, dict) and "cui" in span and "start" in span)


FORMAT = json_format(parse, _is_document)
