"""Tell the line breaks that an author made from those that wrapping made."""

import re
from collections.abc import Iterator

import numpy

SENTENCE_END = re.compile(r"""[.!?。！？]["')\]]{0,3}$""")
# A run-in heading or the name of a field: "Adverse reaction: ", "MAIN OUTCOME MEASURES: ".
FIELD_NAME = r"(?:[A-Z][\w/-]*(?: [\w/&-]+){0,2}|[A-Z][A-Z ,/&-]{2,50}):\s"

_ODD_SPACING = re.compile(r"\s{2,}|[^\S ]|^ | \Z")
_NEW_LINE = re.compile(r"\r\n|[\n\r\v\f\x85\u2028]")
_LIST_ITEM = re.compile(rf"(?:[-*•·▪◦]|\(?\d{{1,2}}[.)])\s|{FIELD_NAME}")
_FIRST_WORD = re.compile(r"\S{0,60}")
_BROKEN_WORD = re.compile(r"\w{1,40}-$")
_WORD = re.compile(r"\w+")
# After these, a hyphen was meant to hang: "cocaine- and amphetamine-induced".
_CONJUNCTIONS = frozenset({"and", "or", "to", "nor", "but", "vs", "versus"})
_UNSPACED_SCRIPT = re.compile(r"[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]{2}")
# Text is wrapped at widths in this range, and a wrapped line comes this close to the width.
_NARROWEST, _WIDEST, _FULL = 25, 160, 0.85


def plain_spacing(text: str, sources: numpy.ndarray | None) -> Iterator[tuple[int, int, str]]:
    """Yield each run of odd spacing with what it means: "", " ", "\\n" or "\\n\\n".

    Lines are measured in the original, where each character of `text` starts at `sources[0]`.
    """
    if text.isprintable() and "  " not in text and text == text.strip():
        return
    breaks: dict[tuple[int, int], int] = {}
    runs = [match.span() for match in _ODD_SPACING.finditer(text)]
    for start, end in runs:
        run = text[start:end].replace("\u2029", "\n\n")
        if start and end < len(text) and (count := len(_NEW_LINE.findall(run))):
            breaks[start, end] = count
    wraps = _wraps(text, breaks, sources)
    words = set(_WORD.findall(text.lower())) if wraps else set()
    for start, end in runs:
        if not start or end == len(text):
            yield start, end, ""
        elif (start, end) in wraps:
            yield _joint(text, start, end, words)
        else:
            yield start, end, "\n" * min(breaks.get((start, end), 0), 2) or " "


def _wraps(
    text: str, breaks: dict[tuple[int, int], int], sources: numpy.ndarray | None
) -> set[tuple[int, int]]:
    if not breaks:
        return set()
    edges = numpy.array([0, *(edge for run in breaks for edge in run), len(text)]).reshape(-1, 2)
    edges[:, 1] -= 1
    lengths = (numpy.diff(edges if sources is None else sources[0, edges])[:, 0] + 1).tolist()
    full, sure = [], []
    for line, ((start, end), count) in enumerate(breaks.items()):
        width, length = max(lengths[max(line - 2, 0) : line + 3]), lengths[line]
        word = _FIRST_WORD.match(text, end)[0]  # type: ignore[index]
        full.append(
            count == 1 and _NARROWEST <= width <= _WIDEST and length + 1 + len(word) > _FULL * width
        )
        goes_on = count == 1 and length >= _NARROWEST and word[:2].isalpha() and word.islower()
        has_ended = SENTENCE_END.search(text, max(start - 4, 0), start)
        sure.append((full[-1] or goes_on) and not has_ended and not _LIST_ITEM.match(text, end))
    # A full line that ends a sentence is wrapped only among others: notes have a sentence a line.
    return {
        run
        for line, run in enumerate(breaks)
        if sure[line] or (full[line] and any(sure[max(line - 1, 0) : line + 2]))
    }


def _joint(text: str, start: int, end: int, words: set[str]) -> tuple[int, int, str]:
    """A word that was broken at a hyphen loses it only if the text has it whole elsewhere."""
    before, after = _BROKEN_WORD.search(text, max(start - 41, 0), start), _WORD.match(text, end)
    if before and after and after[0] not in _CONJUNCTIONS:
        return start - ((before[0][:-1] + after[0]).lower() in words), end, ""
    return start, end, "" if _UNSPACED_SCRIPT.match(text[start - 1] + text[end]) else " "
