"""CSV and TSV with a text or a pair of entities on each row. Other columns become `meta`."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from ..records import Record
from ..records.errors import RecordError
from .common.fields import (
    TEXT_ONLY,
    listed,
    refuse_unread_annotations,
    text_fields,
    text_record,
    with_title,
)
from .common.pair_columns import PairColumns, pair_columns, pair_row
from .common.registry import Format
from .common.source import ReadOptions, Source, suffix
from .common.tables import DELIMITERS, Table, split_rows

_DATA = re.compile(r"\d+|.*\w .* .*[.?!]")


def read(source: Source) -> Iterator[Record]:
    if not source.opening:
        return
    table = Table(source, lambda cells: _is_header(cells, source.options))
    header = _names(table.header) or _numbers(source, table)
    texts = text_fields(header, source.options)
    if {"annotation_id", "annotator"} <= set(header) and source.options.annotations:
        raise RecordError(f"Label Studio's CSV has no relations: export JSON. {TEXT_ONLY}")
    rows = [dict(zip(header, row, strict=False)) for row in table.first_rows()]
    pairs = pair_columns(source, rows or [dict.fromkeys(header, "")], texts)
    for number, cells in table:
        yield from source.attempt(number, _parse, header, cells, texts, pairs)


def _is_header(cells: list[str], options: ReadOptions) -> bool:
    with suppress(RecordError):
        return not _by_number(options) and bool(text_fields(_names(cells), options))
    return False


def _by_number(options: ReadOptions) -> bool:
    return (options.text_field or "").replace(",", "").isdecimal()


def _names(cells: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for number, cell in enumerate(cells, 1):
        name = cell or f"column {number}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} {seen[name]}")
    return names


def _numbers(source: Source, table: Table) -> list[str]:
    """Number the columns of a table without a header, if the user has said that it is one."""
    if _by_number(source.options):
        return [str(number) for number in range(1, table.width + 1)]
    rows = table.first_rows() or [[""]]
    # A title above the header fills few of its row's cells.
    first = next((row for row in rows if 2 * sum(map(bool, row)) > len(row)), rows[0])
    widths = [sum(len(row[column]) for row in rows) for column in range(len(first))]
    by_number = (
        f"give the number of the text's column: --text-field {widths.index(max(widths)) + 1}"
    )
    source.line = 1 if source.opening.lstrip('"').startswith(first[0]) else None
    if any(map(_DATA.fullmatch, first)):
        cause = f"the table has no header. To read every row, {by_number}"
    else:
        cause = (
            f'there is no "{source.options.text_field or "text"}" among {listed(first)}. Name the '
            f"right one with --text-field. If the table has no header, {by_number}"
        )
    is_named_text = suffix(source.path) not in FORMAT.suffixes
    raise RecordError(cause + ". If it is no table, pass --from text" * is_named_text)


def _parse(
    source: Source, header: list[str], cells: list[str], texts: list[str], pairs: PairColumns | None
) -> Record | None:
    row = dict(zip(header, cells, strict=False))
    if all(name == cell.strip() for name, cell in row.items()) and len(cells) > 1:
        source.repaired("repeated headers, skipped")
        return None
    fields = texts if pairs else with_title(row, texts, source.options)
    record = text_record(dict.fromkeys(header, "") | row, fields, source.options)
    record.meta = {name: cell for name, cell in record.meta.items() if cell}
    source.document = record.id
    if any(cell.strip() for cell in cells[len(header) :]) or texts[0] not in row:
        raise RecordError(
            f"the row has {len(cells)} columns and the header has {len(header)}. Put quotes "
            "around a cell that holds the delimiter or a line break"
        )
    source.repaired("rows shorter than the header, read as they are", count=len(row) < len(header))
    if pairs:
        return pair_row(source, pairs, row, record)
    if source.options.annotations:
        refuse_unread_annotations(record.meta)
    is_title = [passage.kind for passage in record.passages] == ["title"]
    source.repaired("rows without an abstract, read as their title", count=is_title)
    return record


def _is_table(source: Source) -> bool:
    """Whether a file of another name opens with a header, or with rows of tab-separated cells."""
    if suffix(source.path) not in ("", ".txt", ".text", ".tab", ".dat"):
        return False
    lines = [line for line in source.opening.split("\n", 6)[:-1] if line.strip()]
    for mark in DELIMITERS if lines else ():
        first, *rest = split_rows(lines, mark)
        is_even = bool(rest) and len(rest[0]) == len(first) > 1
        is_named = (is_even or not suffix(source.path)) and all(len(cell) < 80 for cell in first)
        if is_named and _is_header(first, source.options) and (is_even or "text" in first):
            return True
    # A form has tabs too, after the colons of its labels.
    widths = {line.count("\t") if re.match(r"[^\t]*[^\t:]\t", line) else 0 for line in lines}
    return len(lines) > 1 and len(widths) == 1 and 0 not in widths


FORMAT = Format(read=read, suffixes=(".csv", ".tsv"), recognises=_is_table)
