"""Rebuild a BioC document's text from its passages, and find its annotations in that text."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import accumulate

from ..common.offsets import Quote, fit_count
from ..common.report import Cursor

# A longer gap between passages is text that was left out, and is closed.
MAX_GAP = 1_000

_ENCODINGS = {"UTF-8 bytes": ("utf-8", 1), "UTF-16 units": ("utf-16-le", 2)}


@dataclass(frozen=True, slots=True)
class Piece:
    """The text of a passage or sentence, and the character that separates it from the last."""

    offset: int
    text: str
    separator: str


@dataclass(slots=True)
class Layout:
    """One reading of the offsets: the text, where its pieces start, and the annotations in it."""

    text: str
    starts: list[int]
    quotes: list[Quote]
    repair: str | None = None


def filler(separator: str, length: int) -> str:
    """A paragraph break is a blank line where the offsets leave room for one."""
    return (2 * separator).ljust(length)[:length]


def lay_out(cursor: Cursor, pieces: list[Piece], quotes: list[tuple[Quote, int | None]]) -> Layout:
    """Choose the reading in which most annotations fit. Each comes with the piece that holds it."""
    layout = _counted_in(None, pieces, quotes)
    fits = all(quote.text is None or quote.fits(layout.text) for quote in layout.quotes)
    if not (fits and (layout.text.isascii() or _is_tight(layout, pieces))):
        readings = [layout, *(_counted_in(unit, pieces, quotes) for unit in _ENCODINGS)]
        if not fits:
            readings += [_joined(pieces, quotes), _from_each_piece(pieces, quotes)]
        layout = max(readings, key=lambda r: (fit_count(r.text, r.quotes), _is_tight(r, pieces)))
    if layout.repair:
        cursor.repaired(layout.repair)
    return layout


def _is_tight(layout: Layout, pieces: list[Piece]) -> bool:
    """Whether the offsets as written put exactly one character between pieces."""
    ends = [start + len(piece.text) + 1 for start, piece in zip(layout.starts, pieces, strict=True)]
    return ends[:-1] == layout.starts[1:] and "passage" not in (layout.repair or "")


def _length(text: str, unit: str | None) -> int:
    if unit is None:
        return len(text)
    encoding, size = _ENCODINGS[unit]
    return len(text.encode(encoding)) // size


def _counted_in(
    unit: str | None, pieces: list[Piece], quotes: list[tuple[Quote, int | None]]
) -> Layout:
    repair = unit and f"documents whose offsets count {unit}, converted"
    lengths = [_length(piece.text, unit) for piece in pieces]
    gaps: list[int] = []
    end = 0
    for piece, length in zip(pieces, lengths, strict=True):
        gap, end = piece.offset - end, piece.offset + length
        if not 0 <= gap <= (MAX_GAP if gaps else 1):
            gap = 1 if gaps else 0
            repair = "documents whose passages overlap or lie apart, joined"
        gaps.append(gap)
    text, starts = _text(pieces, gaps)
    ordered = sorted((piece.offset, index) for index, piece in enumerate(pieces))
    tables: dict[int, list[int]] = {}

    def position(offset: int, index: int | None, is_end: bool) -> int:
        inside = offset - is_end
        if index is None or not 0 <= inside - pieces[index].offset < lengths[index]:
            index = ordered[max(bisect_right(ordered, (inside, len(pieces))) - 1, 0)][1]
        local = offset - pieces[index].offset
        if lengths[index] != len(pieces[index].text) and local > 0:
            if index not in tables:
                sizes = (_length(character, unit) for character in pieces[index].text)
                tables[index] = list(accumulate(sizes, initial=0))
            local = bisect_left(tables[index], local)
        return starts[index] + local

    def placed(quote: Quote, index: int | None) -> Quote:
        moved = ((position(a, index, False), position(b, index, True)) for a, b in quote.pieces)
        return Quote(tuple(moved), quote.text)

    if repair is None or not pieces:
        return Layout(text, starts, [quote for quote, _ in quotes], repair)
    return Layout(text, starts, [placed(quote, index) for quote, index in quotes], repair)


def _joined(pieces: list[Piece], quotes: list[tuple[Quote, int | None]]) -> Layout:
    """The annotations are right for passages one space apart, and the passages' offsets wrong."""
    text, starts = _text(pieces, [min(index, 1) for index in range(len(pieces))])
    repair = "documents whose passage offsets miss their annotations, recounted"
    return Layout(text, starts, [quote for quote, _ in quotes], repair)


def _from_each_piece(pieces: list[Piece], quotes: list[tuple[Quote, int | None]]) -> Layout:
    layout = _counted_in(None, pieces, [])
    layout.quotes = [q if index is None else q.shifted(layout.starts[index]) for q, index in quotes]
    layout.repair = "documents whose offsets count from each passage, converted"
    return layout


def _text(pieces: list[Piece], gaps: list[int]) -> tuple[str, list[int]]:
    parts, starts, length = [], [], 0
    for piece, gap in zip(pieces, gaps, strict=True):
        parts += [filler(piece.separator, gap), piece.text]
        starts.append(length + gap)
        length += gap + len(piece.text)
    return "".join(parts), starts
