"""The one rule for sentence and paragraph breaks.

It reads the text alone, so that results do not depend on which parser a pipeline has.
"""

import re
from bisect import bisect_right

from ..records import Entity

_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n\s*")
_POSSIBLE_BREAK = re.compile(r"[.!?][\"'”’)\]]{0,3}\s+|[。！？]\s*|\n\s*")
_ABBREVIATION = re.compile(
    r"(?:\b(?:vs|Figs?|Drs?|Mrs?|Ms|Prof|St|No|approx|ca|cf|al|e\.g|i\.e|i\.[vpm]|p\.o|s\.c))$"
)
# A line as long as this that ends without punctuation was wrapped, not ended.
_WRAPPED_LINE = 60


def sentence_starts(text: str) -> list[int]:
    """Give the offset at which each sentence starts. The first is always 0."""
    starts = [0]
    for match in _POSSIBLE_BREAK.finditer(text):
        if starts[-1] < match.start() and match.end() < len(text) and _is_break(text, match):
            starts.append(match.end())
    return starts


def paragraph_starts(text: str) -> list[int]:
    """Give the offset at which each paragraph starts: 0, and after each blank line."""
    return [0, *(match.end() for match in _PARAGRAPH_BREAK.finditer(text))]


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
    if found[0] == "\n":
        return start < _WRAPPED_LINE or "\n" in text[start - _WRAPPED_LINE : start]
    return not (found[0] == "." and _ABBREVIATION.search(text, max(start - 7, 0), start))
