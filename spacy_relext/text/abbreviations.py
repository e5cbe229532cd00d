"""Abbreviations that a text defines for itself, as in "acute kidney injury (AKI)"."""

import re
from collections.abc import Iterable

from ..records import Offsets

_LONGEST_SHORT_FORM = 15
_LONGEST_LONG_FORM = 200

_OPENING = re.compile(r"\s{0,3}[(\[]\s?")
# What follows the short form may be a remark: "(AKI; n = 12)".
_SHORT_FORM = re.compile(
    rf"(\w(?:[^\s()\[\]=<>]|\(\w{{1,3}}\)| (?=\w)){{0,{_LONGEST_SHORT_FORM - 1}}}?)"
    r"\s?(?:[)\]]|[;,:]\s)"
)


def defined_abbreviations(text: str, mentions: Iterable[Offsets]) -> dict[str, str]:
    """Map each short form to the text of the mention that it abbreviates.

    A short form stands in brackets after its mention, and need not be a mention itself. The
    reverse, "AKI (acute kidney injury)", counts when both are mentions. The first definition
    of a short form wins.
    """
    ordered = sorted(set(mentions))
    end_of = dict(ordered)
    found: dict[str, str] = {}
    for start, end in ordered:
        opening = _OPENING.match(text, end)
        if opening is None or end - start > _LONGEST_LONG_FORM:
            continue
        outside, inside = text[start:end], opening.end()
        inner_end = end_of.get(inside)
        short = _SHORT_FORM.match(text, inside)
        if short and len(short[1]) == 1 and not text[end].isspace():
            continue  # A subscript or a plural: "GABA(A)", "seizure(s)".
        if short and abbreviates(short[1], outside, loosely=inner_end == short.end(1)):
            found.setdefault(short[1], outside)
        elif inner_end and text.startswith((")", "]"), inner_end):
            long = text[inside:inner_end]
            if len(long) <= _LONGEST_LONG_FORM and abbreviates(outside, long):
                found.setdefault(outside, long)
    return found


def abbreviates(short: str, long: str, *, loosely: bool = False) -> bool:
    """Whether `short` looks like a short form, and its letters occur in order in `long`.

    The test follows Schwartz and Hearst (2003). `loosely` lets a form with two capitals or
    more merely share its first letter with a word, as "cisplatin (CDDP)" does.
    """
    letters = [char for char in short.lower() if char.isalpha()]
    if not letters or len(short) > min(_LONGEST_SHORT_FORM, len(long) - 2):
        return False
    capitals = sum(char.isupper() for char in short)
    if short.count(" ") > 1 or (not capitals and len(letters) > 4):
        return False
    long = long.lower()
    first = re.search(rf"(?<![^\W\d]){re.escape(letters[0])}", long)
    if first is None:
        return loosely and capitals > 1 and all(letter in long for letter in letters)
    if loosely and capitals > 1:
        return True
    rest = iter(long[first.end() :])
    return all(letter in rest for letter in letters[1:])
