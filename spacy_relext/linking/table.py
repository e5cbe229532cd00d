"""The table of names that a user brings."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..formats.common.source import Source
from ..formats.common.tables import Table
from ..records.errors import RecordError, RelextError


class Name(NamedTuple):
    """One name of a concept. Without a `label`, it serves mentions of every type.

    `category` is any finer class than the label. Only the tagger reads it.
    """

    id: str
    text: str
    label: str = ""
    category: str = ""


NameSource = str | Path | Iterable[Sequence[str]]

_HEADINGS = {
    "id": r"(\w+_)?(id|identifier|code|cui)",
    "name": r"(?!\w*(type|category))(\w+_)?(name|text|term)",
    "synonyms": r"(\w+_)?(synonyms?|alias(es)?)",
    "type": r"(entity_)?type",
    "label": r"(entity_)?label",
    "category": r"category",
}
_COLUMNS = "an id, a name, and optionally an entity type and a category"


def read_names(source: NameSource) -> list[Name]:
    """Read a TSV or CSV file, or check rows given in Python: id, name, [type, [category]]."""
    if isinstance(source, str | Path):
        names = [_name(row, f"{source}, line {line}") for line, row in _columns(Path(source))]
        if not names:
            raise RelextError(f"{source} has no names. Each line needs {_COLUMNS}.")
        if len({name.label for name in names}) > len({name.id for name in names}) + 1:
            raise RelextError(f"{source} has more types than ids. Give its columns a heading.")
        return names
    return [_name(row, f"Row {index} of the names") for index, row in enumerate(source, 1)]


def _name(row: Sequence[str], place: str) -> Name:
    is_row = isinstance(row, list | tuple) and all(isinstance(cell, str) for cell in row)
    if not is_row or not 2 <= len(row) <= len(Name._fields):
        raise RelextError(f"{place}: expected {_COLUMNS}, but found {row!r:.100}.")
    name = Name(*map(str.strip, row))
    if not name.id or not name.text:
        raise RelextError(f"{place}: the {'name' if name.id else 'id'} is empty.")
    return name


def _columns(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Yield each name with its line number, and its cells in the order of `Name`'s fields."""
    source = Source(path)
    with source.reporting(), source.open():
        table = Table(source, _is_heading)
        rows = _rows(table)
        if table.header:
            yield from _under_heading(rows, _heading_places(table.header))
            return
        for index, (number, row) in enumerate(rows):
            if not index and any(_heading_places(row)[field] for field in ("id", "name")):
                raise RecordError(f"a heading needs an id and a name column, not {row!r:.100}.")
            while len(row) > 2 and not row[-1].strip():
                row.pop()
            yield number, row


def _rows(table: Table) -> Iterator[tuple[int, list[str]]]:
    width = len(table.header)
    for number, row in table:
        if not row[0].startswith("# "):
            width = width or len(row)
            if any(map(str.strip, row[width:])):
                raise RecordError(
                    f"{len(row)} columns, where the first line has {width}. Put quotes around a "
                    "name that holds the separator, or give the table a heading."
                )
            yield number, row


def _is_heading(cells: list[str]) -> bool:
    places = _heading_places(cells)
    return bool(places["id"] and (places["name"] or places["synonyms"]))


def _heading_places(cells: list[str]) -> dict[str, list[int]]:
    headings = [re.sub(r"[\s-]+", "_", cell.strip('" ').lower()) for cell in cells]
    places = {
        field: [place for place, heading in enumerate(headings) if re.fullmatch(pattern, heading)]
        for field, pattern in _HEADINGS.items()
    }
    # Ontologies call a name a label, and spaCy calls a type one.
    places["type" if places["name"] else "name"] += places["label"]
    return places


def _under_heading(
    rows: Iterable[tuple[int, list[str]]], places: dict[str, list[int]]
) -> Iterator[tuple[int, list[str]]]:
    firsts = [next(iter(places[field]), None) for field in ("id", "name", "type", "category")]
    for number, row in rows:
        cells: dict[int | None, str] = defaultdict(str, enumerate(row))
        kb_id, name, *kind = (cells[place] for place in firsts)
        synonyms = [text for place in places["synonyms"] for text in cells[place].split("|")]
        for text in [text for text in (name, *synonyms) if text.strip()] or [""]:
            yield number, [kb_id, text, *kind]
