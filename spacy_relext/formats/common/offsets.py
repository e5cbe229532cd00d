"""Check offsets against the text that they quote, however the source counted them."""

import html
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NamedTuple

from ...records import Mention, Offsets
from .report import Cursor

# How far a mention may move to meet its quoted text.
MAX_SHIFT = 20

_UNITS: dict[str, Callable[[str], int]] = {
    "UTF-16 units": lambda character: 1 + (character > "\uffff"),
    "UTF-8 bytes": lambda character: len(character.encode()),
    "CRLF as one character": lambda character: character != "\r",
    "each line end as two characters": lambda character: 1 + (character == "\n"),
}


class Quote(NamedTuple):
    """A mention as its file gives it: its pieces, and its text if the file repeats that."""

    pieces: tuple[Offsets, ...]
    text: str | None

    def fits(self, text: str) -> bool:
        if len(self.pieces) == 1:
            start, end = self.pieces[0]
            return start >= 0 and end <= len(text) and text[start:end] == self.text
        return " ".join(text[start:end] for start, end in self.pieces) == self.text

    def moved(self, move: Callable[[int], int]) -> Quote:
        return Quote(tuple((move(start), move(end)) for start, end in self.pieces), self.text)

    def shifted(self, distance: int) -> Quote:
        return self.moved(lambda offset: offset + distance)


def fit_count(text: str, quotes: Sequence[Quote]) -> int:
    return sum(quote.fits(text) for quote in quotes)


def recount(text: str, quotes: list[Quote]) -> tuple[list[Quote], str | None]:
    """Convert to code points from the unit in which most quotes fit, and name that unit."""
    if all(quote.text is None or quote.fits(text) for quote in quotes):
        return quotes, None
    readings: list[tuple[list[Quote], str | None]] = [(quotes, None)]
    readings += [(from_unit(text, quotes, unit), unit) for unit in _UNITS]
    return max(readings, key=lambda reading: fit_count(text, reading[0]))


def from_unit(text: str, quotes: list[Quote], unit: str) -> list[Quote]:
    starts = list(accumulate(map(_UNITS[unit], text), initial=0))

    def to_code_points(offset: int) -> int:
        return offset if offset < 0 else bisect_left(starts, offset)

    return [quote.moved(to_code_points) for quote in quotes]


def in_code_points(cursor: Cursor, text: str, quotes: list[Quote]) -> list[Quote]:
    quotes, unit = recount(text, quotes)
    if unit:
        cursor.repaired(f"documents whose offsets count {unit}, converted")
    return quotes


def locate(cursor: Cursor, text: str, quote: Quote) -> Mention | None:
    """Give the mention that a quote means, or report why there is none."""
    pieces = quote.pieces
    if len(pieces) == 1 and quote.text and quote.fits(text):
        return Mention(*pieces[0])
    detail = ";".join(f"{start}-{end}" for start, end in pieces)
    detail += f" {quote.text!r:.60}" if quote.text else ""
    if not pieces or any(start >= end for start, end in pieces):
        cursor.lost("mentions that are empty", detail)
        return None
    inside = all(start >= 0 and end <= len(text) for start, end in pieces)
    if inside and (not quote.text or _fits_in_some_order(text, quote)):
        return _mention(pieces)
    found = " ".join(text[start:end] for start, end in pieces)
    detail += f", where the text has {found!r:.60}" if inside else ""
    alike = inside and is_alike(found, quote.text or "")
    # An exact match a step away is better than a loose one in place.
    if moved := _nearby(text, quote, 2 if alike else MAX_SHIFT):
        cursor.repaired("mentions moved to their quoted text", detail)
        return _mention(moved.pieces)
    if alike:
        cursor.repaired("mentions quoted with other spacing, case or punctuation, kept", detail)
        return _mention(pieces)
    reason = "mentions whose quoted text differs" if inside else "mentions outside the text"
    cursor.lost(reason, detail)
    return None


def is_alike(found: str, quoted: str) -> bool:
    """Whether two texts differ only in spacing, case, punctuation or a few ASCII stand-ins."""
    if _letters(found) == _letters(quoted):
        return True
    # PubTator3 puts "a-ketoglutarate" in the text, and quotes it with an alpha.
    changes = [pair for pair in zip(found, quoted, strict=False) if pair[0] != pair[1]]
    few = len(found) == len(quoted) > 2 * len(changes)
    return few and all(one.isascii() != other.isascii() for one, other in changes)


def _mention(pieces: tuple[Offsets, ...]) -> Mention:
    ordered = tuple(sorted(pieces))
    end = max(end for _, end in pieces)
    return Mention(ordered[0][0], end, ordered if len(ordered) > 1 else ())


def _fits_in_some_order(text: str, quote: Quote) -> bool:
    """A line-based file quotes a line break as a space, and may quote a gap or leave it out."""
    whole = _mention(quote.pieces)
    readings = (quote.pieces, whole.fragments, ((whole.start, whole.end),))
    found = (" ".join(text[start:end] for start, end in pieces) for pieces in readings)
    return _spaced(quote.text or "") in map(_spaced, found)


def _spaced(text: str) -> str:
    return "".join(" " if character.isspace() else character for character in text.rstrip())


def _letters(text: str) -> str:
    plain = unicodedata.normalize("NFKD", html.unescape(text).replace("\\n", " ")).casefold()
    return "".join(filter(str.isalnum, plain)) or plain.strip()


def _nearby(text: str, quote: Quote, reach: int) -> Quote | None:
    """The only place within reach where the quoted text is, if there is just one."""
    if not quote.text or quote.pieces[0][0] > len(text) + reach:
        return None
    if len(quote.pieces) == 1:
        start = quote.pieces[0][0]
        quote = Quote(((start, start + len(quote.text)),), quote.text)
    shifted = (quote.shifted(distance) for distance in range(-reach, reach + 1))
    found = [moved for moved in shifted if moved.pieces[0][0] >= 0 and moved.fits(text)]
    if len(found) == 1 and (reach < MAX_SHIFT or _is_whole_words(text, _mention(found[0].pieces))):
        return found[0]
    return None


def _is_whole_words(text: str, mention: Mention) -> bool:
    around = text[max(mention.start - 1, 0) : mention.start] + text[mention.end : mention.end + 1]
    return not any(character.isascii() and character.isalnum() for character in around)
