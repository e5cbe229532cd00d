"""The table of names that a user brings."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..errors import RelextError


class Name(NamedTuple):
    """One name of a concept. Without a `label`, it serves mentions of every type.

    `category` is any finer class than the label. Only the tagger reads it.
    """

    id: str
    text: str
    label: str = ""
    category: str = ""


NameSource = str | Path | Iterable[Sequence[str]]

_HEADINGS = (
    {"id", "kb_id", "identifier", "concept_id", "code", "cui"},
    {"name", "text", "term", "alias", "synonym"},
    {"type", "label", "entity_type"},
    {"category"},
)
_COLUMNS = "an id, a name, and optionally an entity type and a category"


def read_names(source: NameSource) -> list[Name]:
    """Read a TSV or CSV file, or check rows given in Python: id, name, [type, [category]]."""
    if isinstance(source, str | Path):
        names = [_name(row, f"{source}, line {line}") for line, row in _columns(Path(source))]
        if not names:
            raise RelextError(f"{source} has no names. Each line needs {_COLUMNS}.")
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
    """Yield each row with its line number, in the order of `Name`'s fields."""
    places: list[int | None] | None = None
    width = 0
    for line, row in _rows(path):
        if not width:
            width = len(row)
            if places := _heading_places(row):
                continue
        if any(row[width:]):
            raise RelextError(
                f"{path}, line {line}: {len(row)} columns, where the first line has {width}. "
                "Put quotes around a name that holds the separator, or give the table a heading."
            )
        if places:
            row = ["" if place is None or place >= len(row) else row[place] for place in places]
        while len(row) > 2 and not row[-1]:
            row.pop()
        yield line, row


def _heading_places(row: list[str]) -> list[int | None] | None:
    cells = [cell.strip().lower().replace(" ", "_") for cell in row]
    places = [
        next((place for place, cell in enumerate(cells) if cell in headings), None)
        for headings in _HEADINGS
    ]
    return None if None in places[:2] else places


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise RelextError(f"Cannot read the table of names {path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        number = error.object.count(b"\n", 0, error.start) + 1
        raise RelextError(f"{path}, line {number}: not UTF-8. Save the table as UTF-8.") from None
    first = next((line for line in lines if line.strip()), "")
    separator = "\t" if "\t" in first else next((char for char in first if char in ",;"), ",")
    for number, line in enumerate(lines, 1):
        row = line.split(separator)
        if '"' in line:
            try:
                row = next(csv.reader([line], delimiter=separator, strict=True))
            except csv.Error as error:
                # Tab-separated files often hold bare quotes.
                if separator != "\t":
                    raise RelextError(f"{path}, line {number}: bad quoting ({error}).") from None
        if any(map(str.strip, row)):
            yield number, row
