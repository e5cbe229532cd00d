"""The native format, and any other JSON objects that hold a text."""

from collections.abc import Iterable, Iterator

from ..records import Record
from ..records.json_form import Json, record_from_json, record_to_json
from .common.fields import id_field, with_text_and_id
from .common.json_files import SUFFIXES, is_json, read_json
from .common.json_values import identifier, other_fields, to_json
from .common.registry import Format, formats
from .common.source import Source
from .common.target import Target


def read(source: Source) -> Iterator[Record]:
    return read_json(source, _parse_any)


def _parse_any(source: Source, data: Json) -> Record | None:
    """An object's keys tell its format, so that no tool's annotations are taken for `meta`."""
    if (source.options.text_field or "").split(",")[0] not in data or "_task_hash" in data:
        for format in formats().values():
            if format.owns and format.parse and format.owns(data):
                return format.parse(source, data)
    return parse(source, data)


def parse(source: Source, data: Json) -> Record:
    source.document = identifier(data.get("id"))
    options = source.options
    if not options.annotations:
        data = other_fields(data, "entities", "relations", "partial")
    if "text" not in data or options.text_field or options.id_field:
        data = with_text_and_id(data, options)
    record = record_from_json(data)
    if "id" not in data:
        record.id = identifier(data.get(id_field(data, options) or ""))
    if record.entities is None:
        for key in sorted(record.meta.keys() & data.keys()):
            if isinstance(items := data[key], list) and items and isinstance(items[0], list | dict):
                source.repaired("lists that are not read as annotations, kept in meta", key)
    return record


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
