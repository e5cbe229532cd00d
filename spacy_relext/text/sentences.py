"""The one rule for sentence and paragraph breaks.

It reads the text alone, so that results do not depend on which parser a pipeline has.
"""

import re
from bisect import bisect_left, bisect_right
from typing import NamedTuple

from ..records import Entity
from .line_breaks import FIELD_NAME
from .typography import PlainText, plain_text

_POSSIBLE_BREAK = re.compile(r"[.!?][\"')\]]{0,3}\s+|[。！？]\s*|\n+")
_ABBREVIATION = re.compile(
    r"(?:\b(?:vs|Figs?|Drs?|Mrs?|Ms|Prof|St|No|approx|ca|cf|al|e\.g|i\.e|i\.[vpm]|p\.o|s\.c))$"
)
_LINE_BREAK = re.compile(r"\n+")
# The parts of a structured abstract or a note belong together, from the one that opens it.
_LATER_PART = re.compile(rf"(?!(?i:background|introduction|context|title)\b){FIELD_NAME}")
# With fewer characters, or one sentence, it is a title, a heading or a line of a note.
_SHORTEST_PARAGRAPH = 200


class Breaks(NamedTuple):
    """The offsets at which each sentence and each paragraph starts. The first is always 0."""

    sentences: list[int]
    paragraphs: list[int]


def find_breaks(plain: PlainText) -> Breaks:
    """Give offsets in the original text."""
    text, sentences = plain.text, [0]
    for match in _POSSIBLE_BREAK.finditer(text):
        if sentences[-1] < match.start() and match.end() < len(text) and _is_break(text, match):
            sentences.append(match.end())
    return Breaks(*map(plain.original_starts, (sentences, _paragraph_starts(text, sentences))))


def sentence_starts(text: str) -> list[int]:
    return find_breaks(plain_text(text)).sentences


def sentence_distance(starts: list[int], first: Entity, second: Entity) -> int | None:
    """Count the breaks between two entities' nearest mentions; None if one has no mention."""
    these, those = (
        {bisect_right(starts, mention.start) for mention in entity.mentions}
        for entity in (first, second)
    )
    return min((abs(this - that) for this in these for that in those), default=None)


def _is_break(text: str, match: re.Match[str]) -> bool:
    start, end, found = match.start(), match.end(), match.group()
    if found[0] in "。！？" or found.count("\n") > 1:
        return True
    # "mRNA" and "p53" can open a sentence; an ordinary lower-case word cannot.
    opening = text[end : end + 2]
    if opening.isalpha() and opening.islower():
        return found[0] != "\n" and "\n" in found
    return not (found[0] == "." and _ABBREVIATION.search(text, max(start - 7, 0), start))


def _paragraph_starts(text: str, sentences: list[int]) -> list[int]:
    """A paragraph is a line of prose, or the lines before a blank one, with any headings."""
    starts, line, block = [0], 0, 0
    for match in _LINE_BREAK.finditer(text):
        end, is_blank = match.end(), len(match[0]) > 1
        start = max(block, starts[-1]) if is_blank else line
        is_prose = bisect_left(sentences, end) - bisect_left(sentences, start) > 1
        is_long = min(end - start, len(text) - end) >= _SHORTEST_PARAGRAPH
        if is_prose and is_long and not _LATER_PART.match(text, end):
            starts.append(end)
        line, block = end, end if is_blank else block
    return starts
