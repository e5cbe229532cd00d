"""SciERC and other DyGIE data: lists for each sentence, with inclusive document token indices."""

from collections.abc import Iterator
from typing import Any

from ..records import Record
from ..records.json_form import Json
from .common.builder import Builder
from .common.json_files import json_format
from .common.json_values import checked, identifier, numbers, optional, other_fields, required
from .common.source import Source
from .common.tokenized import TokenizedText

_UNREAD = (
    "events",
    "predicted_ner",
    "predicted_relations",
    "predicted_clusters",
    "predicted_events",
)


def parse(source: Source, data: Json) -> Record:
    source.document = identifier(data.get("doc_key"))
    tokens = TokenizedText(source, required(data, "sentences", list))
    meta = other_fields(data, "doc_key", "sentences", "ner", "relations", "clusters", *_UNREAD)
    builder = Builder(source, Record(tokens.text, source.document, meta=meta))
    if not source.options.annotations:
        return builder.record
    by_span: dict[tuple[int, int], int] = {}

    def add(first: int, last: int, label: str | None) -> int:
        index = builder.add_entity(builder.entity_label(label), tokens.mention(first, last + 1))
        return by_span.setdefault((first, last), index)

    def argument(first: int, last: int) -> int:
        return by_span[first, last] if (first, last) in by_span else add(first, last, None)

    for (first, last), label in _items(data, "ner", 2):
        add(first, last, label)
    for span, label in _items(data, "relations", 4):
        builder.relate(argument(*span[:2]), argument(*span[2:]), label)
    if clusters := [_cluster(tokens, cluster) for cluster in optional(data, "clusters", list)]:
        meta["clusters"] = clusters
    for key in _UNREAD:
        source.lost(f'"{key}" of DyGIE documents', count=any(optional(data, key, list)))
    record = builder.finish()
    record.entities = record.entities if "ner" in data or record.entities else None
    record.relations = record.relations if "relations" in data else None
    return record


def _items(data: Json, key: str, size: int) -> Iterator[tuple[list[int], str | None]]:
    """Yield the token indices and the label of each item of each sentence."""
    for sentence in optional(data, key, list):
        for item in checked(sentence, list, f'a sentence of "{key}"'):
            indices = _indices(item, size, f'an item of "{key}"')
            yield indices, identifier(item[size]) if len(item) > size else None


def _indices(item: Any, size: int, what: str) -> list[int]:
    return numbers(checked(item, list, what)[:size], size, what)


def _cluster(tokens: TokenizedText, cluster: Any) -> list[list[int]]:
    """A coreference cluster in character offsets, since the record has no tokens."""
    spans = (_indices(item, 2, "a cluster") for item in checked(cluster, list, "a cluster"))
    mentions = (tokens.mention(first, last + 1) for first, last in spans)
    return [[mention.start, mention.end] for mention in mentions if mention]


FORMAT = json_format(
    parse, lambda data: "sentences" in data and ("doc_key" in data or "text" not in data)
)
