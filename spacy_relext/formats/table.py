"""CSV and TSV with a header and a text column. The other columns become `meta`."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from ..records import Record
from ..records.errors import RecordError
from .common.fields import id_field, join_passages, text_fields
from .common.registry import Format
from .common.source import Source, suffix
from .common.tables import Table

_HEADER = re.compile(r'(?i)([\w ."-]*[,;\t])*"?text"?([,;\t][\w ."-]*)*\n')


def read(source: Source) -> Iterator[Record]:
    def is_header(cells: list[str]) -> bool:
        with suppress(RecordError):
            return bool(text_fields(cells, source.options))
        return False

    if not source.opening:
        return
    table = Table(source, is_header)
    source.line = source.line or 1
    header = _names(table.header or next(iter(table.first_rows()), []))
    texts, id_name = text_fields(header, source.options), id_field(header, source.options)
    if {"annotation_id", "annotator"} <= set(header):
        source.lost("annotations in a Label Studio CSV export (export JSON to keep them)")
    for number, cells in table:
        yield from source.attempt(number, _parse, header, cells, texts, id_name)


def _names(cells: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for number, cell in enumerate(cells, 1):
        name = cell or f"column {number}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} {seen[name]}")
    return names


def _parse(
    source: Source, header: list[str], cells: list[str], texts: list[str], id_name: str | None
) -> Record | None:
    row = dict(zip(header, cells, strict=False))
    if all(name == cell.strip() for name, cell in row.items()) and len(cells) > 1:
        source.repaired("repeated headers, skipped")
        return None
    source.document = row.get(id_name or "", "").strip() or None
    if any(cell.strip() for cell in cells[len(header) :]) or texts[0] not in row:
        raise RecordError(
            f"the row has {len(cells)} columns and the header has {len(header)}. Put quotes "
            "around a cell that holds the delimiter or a line break"
        )
    source.repaired("rows shorter than the header, read as they are", count=len(row) < len(header))
    text, passages = join_passages([(name, row.get(name, "")) for name in texts])
    meta = {name: cell for name, cell in row.items() if cell and name not in (*texts, id_name)}
    return Record(text, source.document, passages=passages if len(texts) > 1 else [], meta=meta)


def _is_table(source: Source) -> object:
    return suffix(source.path) not in (".txt", ".text") and _HEADER.match(source.opening)


FORMAT = Format(read=read, suffixes=(".csv", ".tsv"), recognises=_is_table)
