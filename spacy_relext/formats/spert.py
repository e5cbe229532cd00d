"""SpERT's JSON, as for CoNLL04 and ADE: spans of tokens, and relations between their indices."""

from collections.abc import Iterator

from ..records import Record
from ..records.json_form import Json
from .common.json_files import json_format
from .common.json_values import first_item, identifier, objects, optional, other_fields, required
from .common.shapes import Link, Span, from_spans
from .common.source import Source
from .common.tokenized import TokenizedText


def parse(source: Source, data: Json) -> Record:
    source.document = identifier(data.get("id", data.get("orig_id", data.get("uuid"))))
    tokens = TokenizedText(source, [required(data, "tokens", list)], optional(data, "text", str))

    def spans() -> Iterator[Span]:
        for index, entity in enumerate(objects(data, "entities")):
            quote = tokens.quote(required(entity, "start", int), required(entity, "end", int))
            yield Span(index, _label(entity), quote)

    def links() -> Iterator[Link]:
        for link in objects(data, "relations"):
            yield Link(required(link, "head", int), required(link, "tail", int), _label(link))

    meta = other_fields(data, "id", "orig_id", "text", "tokens", "entities", "relations")
    record = Record(tokens.text, source.document, meta=meta)
    return from_spans(source, record, spans(), links() if "relations" in data else None)


def _label(item: Json) -> str | None:
    return identifier(item.get("type", item.get("label")))


def _is_sentence(data: Json) -> bool:
    has_tokens = isinstance(first_item(data, "tokens"), str) and "entities" in data
    entity = first_item(data, "entities")
    return has_tokens and (entity is None or (isinstance(entity, dict) and "start" in entity))


FORMAT = json_format(parse, _is_sentence)
