"""CSV and TSV with a header and a text column. The other columns become `meta`."""

import csv
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice

from ..records import Record
from ..records.errors import RecordError
from .common.fields import id_field, join_passages, text_fields
from .common.source import MAX_RECORD_CHARS, Source, check_text

_DELIMITERS = ",\t;|"
# How many lines of titles and comments may stand above the header.
_HEADER_REACH = 20


def read(source: Source) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARS))
    lines = _Lines(source)
    if not source.opening:
        return
    delimiter, header = _header(source, lines)
    texts, id_name = text_fields(header, source.options), id_field(header, source.options)
    if {"annotation_id", "annotator"} <= set(header):
        source.lost("annotations in a Label Studio CSV export (export JSON to keep them)")
    for number, cells in _rows(source, lines, delimiter, len(header)):
        yield from source.attempt(number, _parse, header, cells, texts, id_name)


class _Lines:
    """The file's lines. Those of the current row can be given back, all but the first."""

    def __init__(self, source: Source) -> None:
        self.unread = source.raw_lines()
        self.returned: deque[tuple[int, str]] = deque()
        self.taken: list[tuple[int, str]] = []

    def __iter__(self) -> _Lines:
        return self

    def __next__(self) -> str:
        self.taken.append(self.returned.popleft() if self.returned else next(self.unread))
        return self.taken[-1][1]

    def give_back(self) -> None:
        self.returned.extendleft(reversed(self.taken[1:]))


def _header(source: Source, lines: _Lines) -> tuple[str, list[str]]:
    """Find the first line that names the text's column, and the delimiter with which it does."""
    widest: tuple[int, list[str]] = (1, [])
    for line in islice(lines, _HEADER_REACH):
        source.line = lines.taken[-1][0]
        splits = [(delimiter, _names(check_text(line), delimiter)) for delimiter in _DELIMITERS]
        splits.sort(key=lambda split: -len(split[1]))
        for delimiter, names in splits:
            if _has_text(names, source):
                above = [text for _, text in lines.taken[:-1] if text.strip(f"{_DELIMITERS} \n")]
                source.repaired("lines above the header, skipped", count=len(above))
                return delimiter, names
        if len(widest[1]) < 2 and len(splits[0][1]) > len(widest[1]):
            widest = (source.line, splits[0][1])
    source.line = widest[0]
    text_fields(widest[1], source.options)
    raise RecordError("there is no header")


def _names(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    seen: Counter[str] = Counter()
    names = []
    for number, cell in enumerate(cells, 1):
        name = cell.strip() or f"column {number}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} {seen[name]}")
    return names


def _has_text(names: list[str], source: Source) -> bool:
    try:
        return bool(text_fields(names, source.options))
    except RecordError:
        return False


def _rows(
    source: Source, lines: _Lines, delimiter: str, width: int
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    while True:
        lines.taken.clear()
        try:
            cells, fault = next(reader), None
        except StopIteration:
            return
        except csv.Error as error:
            cells, fault = [], error
        number, first = lines.taken[0]
        # Many TSV files have no quoting at all, and a text may start with a quote.
        if delimiter == "\t" and (fault or len(lines.taken) > 1):
            full = [text for _, text in lines.taken[: 1 if fault else None]]
            if all(text.count("\t") == width - 1 for text in full) and (fault or width > 1):
                lines.give_back()
                cells, fault = first.rstrip("\n").split("\t"), None
        if fault:
            lines.give_back()
            source.line, source.document = number, None
            source.broken(f"a quote is not closed, or is not doubled inside a cell ({fault})")
        elif any(cell.strip() for cell in cells):
            yield number, cells


def _parse(
    source: Source, header: list[str], cells: list[str], texts: list[str], id_name: str | None
) -> Record | None:
    row = dict(zip(header, map(check_text, cells), strict=False))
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
