"""The table of names that a user brings."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..records.errors import RelextError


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
_SEPARATORS = "\t,;|"
# How many lines of titles may stand above the heading.
_HEADING_REACH = 10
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
    lines = _lines(path)
    for index, (_, line) in enumerate(lines[:_HEADING_REACH]):
        for separator in _SEPARATORS:
            places = _heading_places(line.split(separator))
            if places["id"] and (places["name"] or places["synonyms"]):
                rows = _rows(path, lines[index:], separator)
                yield from _under_heading(islice(rows, 1, None), places)
                return
    first = lines[0][1] if lines else ""
    separator = (
        "\t" if "\t" in first else next((char for char in first if char in _SEPARATORS), ",")
    )
    places = _heading_places(first.split(separator))
    if places["id"] or places["name"]:
        raise RelextError(f"{path}: a heading needs an id and a name column, not {first!r:.100}.")
    for number, row in _rows(path, lines, separator):
        while len(row) > 2 and not row[-1].strip():
            row.pop()
        yield number, row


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


def _lines(path: Path) -> list[tuple[int, str]]:
    """Give the numbered lines that are not blank or comments."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise RelextError(f"Cannot read the table of names {path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        number = error.object.count(b"\n", 0, error.start) + 1
        raise RelextError(f"{path}, line {number}: not UTF-8. Save the table as UTF-8.") from None
    lines = enumerate(text.split("\n"), 1)
    return [(n, line) for n, line in lines if line.strip(f'{_SEPARATORS} "') and line[:2] != "# "]


def _rows(
    path: Path, lines: list[tuple[int, str]], separator: str
) -> Iterator[tuple[int, list[str]]]:
    width = 0
    for number, line in lines:
        row = line.split(separator)
        if '"' in line:
            try:
                row = next(
                    csv.reader([line], delimiter=separator, strict=True, skipinitialspace=True)
                )
            except csv.Error as error:
                # Tab-separated files often hold bare quotes, but not one that is left open.
                if separator != "\t" or line.count('"') % 2:
                    raise RelextError(f"{path}, line {number}: bad quoting ({error}).") from None
        width = width or len(row)
        if any(map(str.strip, row[width:])):
            raise RelextError(
                f"{path}, line {number}: {len(row)} columns, where the first line has {width}. "
                "Put quotes around a name that holds the separator, or give the table a heading."
            )
        yield number, row
