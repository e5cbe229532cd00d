"""The native format, and the way in to every other format of JSON objects."""

from collections.abc import Iterable, Iterator

from ..records import Record
from ..records.json_form import Json, record_from_json, record_to_json
from .common.fields import refuse_unread_annotations, text_fields, text_record, with_title
from .common.json_files import SUFFIXES, is_json, read_json
from .common.json_values import identifier, optional, other_fields, to_json
from .common.pair_columns import pair_columns, pair_row
from .common.registry import Format, formats
from .common.source import Source
from .common.target import Target

_ANNOTATION_KEYS = ("entities", "relations", "partial")
_NATIVE_KEYS = {"id", "text", "passages", "meta", "version", *_ANNOTATION_KEYS}


def read(source: Source) -> Iterator[Record]:
    return read_json(source, _parse_any)


def _parse_any(source: Source, data: Json) -> Record | None:
    """An object's keys tell its format, so that no tool's annotations are taken for `meta`."""
    options = source.options
    if options.annotations or (options.text_field or "").split(",")[0] not in data:
        for format in formats().values():
            if format.owns and format.parse and format.owns(data):
                record = format.parse(source, data)
                if record and record.relations is None and options.annotations:
                    unread = {key: data[key] for key in record.meta.keys() & data.keys()}
                    refuse_unread_annotations(unread, has_entities=True)
                return record
    return _parse(source, data)


def _parse(source: Source, data: Json) -> Record:
    source.document = identifier(data.get("id"))
    options = source.options
    has_offsets = not data.keys().isdisjoint(("entities", "relations", "passages"))
    data = data if options.annotations else other_fields(data, *_ANNOTATION_KEYS)
    if (
        "text" in data
        and data.keys() <= _NATIVE_KEYS
        and not (options.text_field or options.id_field)
    ):
        return record_from_json(data)
    if options.annotations and "relations" not in data:
        unknown = other_fields(data, *_NATIVE_KEYS)
        refuse_unread_annotations(unknown, has_entities="entities" in data)
    texts = text_fields(data, options)
    if not has_offsets:
        if pairs := pair_columns(source, [flat := _flattened(data)], texts):
            return pair_row(source, pairs, flat, text_record(flat, texts, options))
        texts = with_title(data, texts, options)
    found = text_record(data, texts, options)
    # What the native keys held, if other fields were named in their place, goes to `meta`.
    displaced = {key: found.meta[key] for key in ("id", "text") if key in found.meta}
    meta = displaced | optional(data, "meta", dict)
    record = record_from_json(found.meta | {"text": found.text, "id": found.id, "meta": meta})
    record.passages = found.passages or record.passages
    return record


def _flattened(data: Json) -> Json:
    """Give {"head": {"name": ...}} as {"head name": ...}, as a table would have it."""
    flat = {key: value for key, value in data.items() if not isinstance(value, dict | list)}
    for key, value in other_fields(data, "meta").items():
        if isinstance(value, dict):
            flat |= {f"{key} {inner}": item for inner, item in value.items()}
    return flat


def write(records: Iterable[Record], target: Target) -> None:
    with target.text() as file:
        for record in records:
            file.write(f"{to_json(record_to_json(record))}\n")


FORMAT = Format(
    read=read,
    write=write,
    suffixes=SUFFIXES,
    recognises=is_json,
    output_endings=(".jsonl", ".ndjson"),
)
