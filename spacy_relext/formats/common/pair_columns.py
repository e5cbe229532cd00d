"""Tell which columns or keys of a row hold a pair and its label, and read the pair."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ...records import Entity, Mention, Record
from ...records.errors import RecordError
from ...records.ids import NO_ID
from ...records.json_form import Json
from .builder import GENERIC_ENTITY, GENERIC_RELATION
from .fields import TEXT_ONLY, field, find, listed, plain
from .json_values import checked, identifier
from .offsets import locate
from .pair_rows import MARK, NO, YES, PairRow, unmarked
from .shapes import occurrences, stretch
from .source import Source

_ROLES = (("head", "tail"), ("subject", "object"), ("subj", "obj"), ("source", "target"))
_NEUTRAL = ("entity", "ent", "term", "arg", "argument", "mention", "span", "concept", "e")
_NUMBERED = ("drug", "chemical", "gene", "protein", *_NEUTRAL)
_RELATION = ("relation", "relationtype", "relationlabel", "relationship", "rel", "predicate")
_LABEL = (*_RELATION, "reltype", "label", "interaction", "interactiontype", "class", "type")
_NAME_ENDINGS = ("", "text", "name", "mention", "word", "entity", "entitytext", "entityname")
_UNIT = "(?:position|pos|offset|index|idx|char)?"
_START = re.compile(rf"(.+?)(?:char)?(?:start|begin){_UNIT}|(?:start|begin)(.+)")
# GAD, EU-ADR and the BLUE benchmark put the two types in place of the names.
_MASK = re.compile(r"@([A-Z][A-Z-]+)\$")


class Side(NamedTuple):
    """The columns about one argument, and the type that their name gives it."""

    name: str | None
    start: str | None
    end: str | None
    type: str | None
    id: str | None
    label: str


class PairColumns(NamedTuple):
    """Without `sides`, the text itself marks the pair."""

    sides: tuple[Side, ...]
    label: str | None


def pair_columns(source: Source, rows: Sequence[Json], texts: list[str]) -> PairColumns | None:
    """Judge by some rows: None if they hold no pairs, and an error if it is unclear where."""
    names = tuple(name for name in rows[0] if name not in texts)
    columns = _named_columns(names, source.options.pair_fields)
    text = str(rows[0].get(texts[0]))
    is_marked = len(MARK.findall(text)) == 4 or len(_MASK.findall(text)) == 2
    if is_marked:
        columns = columns._replace(sides=())
    is_known = is_marked or bool(columns.sides)
    if not source.options.annotations or (is_known and source.options.pair_fields):
        return columns if is_known else None
    if is_known and _is_label_clear(columns, names, rows):
        return columns
    if is_known:
        guess = [side.name or _stem(side.start or "") for side in columns.sides] + ["LABEL"]
    else:
        can_judge = columns.label or len(rows) > 2
        quoting = [
            name
            for name in (names if can_judge else ())
            if sum(_quotes(row, name, texts) for row in rows) > 0.7 * len(rows)
        ]
        if len(quoting) < 2 and not (find(names, *_RELATION[:3]) or source.options.pair_fields):
            return None
        guess = [*(quoting[:2] if len(quoting) > 1 else ("HEAD", "TAIL")), columns.label or "LABEL"]
    raise RecordError(
        f"the rows seem to hold pairs of entities, but which of {listed(rows[0])} is which cannot "
        f'be told. Name them, as in --pair-fields "{",".join(guess)}", and leave the label out '
        f"if every row is a relation. {TEXT_ONLY}"
    )


def _is_label_clear(columns: PairColumns, names: tuple[str, ...], rows: Sequence[Json]) -> bool:
    """Any other column might say which rows are negative, unless one is plainly the label."""
    if columns.label is None:
        used = {name for side in columns.sides for name in side[:-1]}
        return all(name in used or plain(name).endswith(("id", "year")) for name in names)
    verdict = find([name for name in names if name != columns.label], "label")
    return not verdict or any(_cell(row, verdict).lower() not in YES | NO for row in rows)


def _stem(name: str) -> str:
    """The argument whose start a column holds, if it holds one."""
    return match[1] or match[2] if (match := _START.fullmatch(plain(name))) else ""


def pair_row(source: Source, columns: PairColumns, row: Json, record: Record) -> PairRow:
    """Add the row's pair to the record of its text. The other cells go to the relation."""
    text, entities = record.text, []
    if not text.strip():
        raise RecordError("the row has no text")
    if not columns.sides and len(masks := list(_MASK.finditer(text))) == 2:
        entities = [Entity(mask[1], [Mention(*mask.span())]) for mask in masks]
    elif not columns.sides:
        text, mentions = unmarked(text)
        entities = [Entity(GENERIC_ENTITY, [mention]) for mention in mentions]
    pair = PairRow(text, record.id, meta={k: v for k, v in record.meta.items() if k == "year"})
    if not source.options.annotations:
        return pair
    head, tail = entities or [_entity(source, side, row, text) for side in columns.sides]
    label = _cell(row, columns.label) if columns.label else GENERIC_RELATION
    source.repaired("rows with an empty label, read as unknown pairs", count=not label)
    used = {columns.label, *(name for side in columns.sides for name in side[:-1])}
    return pair.relate(head, tail, label, {k: v for k, v in record.meta.items() if k not in used})


@lru_cache(maxsize=64)
def _named_columns(names: tuple[str, ...], asked: str | None) -> PairColumns:
    given = asked.split(",") if asked else []
    if len(given) > 3:
        raise RecordError("--pair-fields takes the head, the tail and the label, and no more")
    label = field(names, given.pop()) if len(given) % 2 else find(names, *_LABEL)
    if given:
        sides = tuple(_side(names, name) or _side(names, field(names, name)) for name in given)
        return PairColumns(tuple(filter(None, sides)), label)
    starts = list(filter(None, map(_stem, names)))
    numbered = [(f"{stem}1", f"{stem}2") for stem in _NUMBERED]
    for stems in (*_ROLES, *numbered, starts):
        sides = tuple(_side(names, stem) for stem in stems)
        if len(sides) == 2 and all(sides):
            return PairColumns(tuple(filter(None, sides)), label)
    return PairColumns((), label)


def _side(names: tuple[str, ...], argument: str) -> Side | None:
    stem = plain(argument)
    word = stem.rstrip("12")
    name = find(names, *(stem + ending for ending in _NAME_ENDINGS))
    # Beside term1, the columns b1 and e1 are its offsets.
    short = (word and name and stem[len(word) :]) or stem

    def column(before: str, after: str) -> str | None:
        pattern = f"{stem}{after}|(?:{before})(?:{stem}|{short})"
        return next((n for n in names if n != name and re.fullmatch(pattern, plain(n))), None)

    start = column("start|begin|b", f"(?:char)?(?:start|begin){_UNIT}")
    end = start and column("end|e", f"(?:char)?end{_UNIT}")
    kind, id = column("type", "(?:entity)?(?:type|label)"), column("id", "(?:id|cui|mesh|meshid)")
    is_role = word in _NEUTRAL or stem.isdecimal() or any(stem in pair for pair in _ROLES)
    label = GENERIC_ENTITY if is_role else (find(names, stem) or word).strip("12_ ")
    return Side(name, start, end, kind, id, label) if name or end else None


def _cell(row: Json, name: str | None) -> str:
    return (identifier(row.get(name or "")) or "").strip()


def _quotes(row: Json, name: str, texts: list[str]) -> bool:
    cell = _cell(row, name)
    is_name = 1 < len(cell) < 60 and any(map(str.isalpha, cell)) and plain(name) != "title"
    return is_name and cell.lower() in _cell(row, texts[0]).lower()


def _entity(source: Source, side: Side, row: Json, text: str) -> Entity:
    start, end = (
        checked(cell, int, f'"{column}"') if (cell := _cell(row, column)) else None
        for column in (side.start, side.end)
    )
    mentions = _mentions(source, text, _cell(row, side.name), start, end)
    id = _cell(row, side.id)
    return Entity(_cell(row, side.type) or side.label, mentions, None if id in NO_ID else id)


def _mentions(
    source: Source, text: str, name: str, start: int | None, end: int | None
) -> list[Mention]:
    """Tables count offsets in every way there is, so the name decides where there is one."""
    if name and start is not None and start >= 0:
        stop = start + len(name)
        if stop <= len(text) and text[start:stop].lower() == name.lower():
            return [Mention(start, stop)]
    found = occurrences(text, name)
    if start is not None and found:
        source.repaired("mentions whose offsets miss their name, found by it", name)
        by_token = [m for m in found if len(text[: m.start + 1].split()) == start + 1]
        return by_token or [m for m in found if abs(m.start - start) <= 2] or found
    if start is not None and end is not None:
        return list(filter(None, [locate(source, text, stretch(start, end, name))]))
    source.lost("names that the text lacks", name, count=not found)
    return found
