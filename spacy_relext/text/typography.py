"""The plain form of a text: what is left once typography is taken away.

Models read this form, so the same words give the same relations however they were set.
"""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy

from .line_breaks import plain_spacing

type Edit = tuple[int, int, str]

_MARKUP = re.compile(
    r"</?(?:[biu]|em|strong|su[bp]|inf|italic|bold|underline|sc|small|span|(?P<block>p|br|h[1-6]))"
    r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'))*\s?/?>|&(?:[a-z]{2,8}|#\d{2,5}|#x[\da-f]{2,4});""",
    re.IGNORECASE,
)
_PLAIN_CHARACTERS = {
    **dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff", ""),
    **dict.fromkeys("‐‑‒–—―−﹣", "-"),
    **dict.fromkeys("‘’‚‛ʼ′", "'"),
    **dict.fromkeys("“”„‟", '"'),
    **{char: unicodedata.normalize("NFKC", char) for char in "ﬀﬁﬂﬃﬄﬅﬆ⁰¹²³⁴⁵⁶⁷⁸⁹⁺₀₁₂₃₄₅₆₇₈₉…"},
}
_CHARACTERS = re.compile(
    # A soft hyphen that ends a line, and joiners, which mean something only in other scripts.
    r"(?P<unseen>\u00ad\r?\n *|(?<![\u0250-\U0010ffff])[\u200c\u200d]+)"
    rf"|[{''.join(_PLAIN_CHARACTERS)}]|\w[\u0300-\u036f\u1161-\u11ff\u3099\u309a]{{1,8}}"
)
# A ruled line or the like, on which spaCy's tokenizer would take quadratic time.
_RULE = re.compile(r"(?:'[sS]|[^\w\s]|_){24,}")


@dataclass(frozen=True)
class PlainText:
    """`sources` is (2, characters): where each character starts and ends in the original.

    It is None if the original was plain already. A space stands between words, "\\n" ends a line
    that was not merely wrapped, and "\\n\\n" stands for blank lines.
    """

    text: str
    sources: numpy.ndarray | None = None

    def to_plain(self, spans: Iterable[tuple[int, int]] | numpy.ndarray) -> numpy.ndarray:
        """Give (spans, 2): what became of stretches of the original. Some may be empty."""
        offsets = numpy.array(spans, "int64").reshape(-1, 2)
        if self.sources is not None:
            offsets[:, 0] = self.sources[1].searchsorted(offsets[:, 0], "right")
            offsets[:, 1] = self.sources[0].searchsorted(offsets[:, 1])
        return offsets

    def original_starts(self, offsets: list[int]) -> list[int]:
        """Map the starts of the text's parts back. The first part starts at 0 in both."""
        return offsets if self.sources is None else [0, *self.sources[0, offsets[1:]].tolist()]

    def edited(self, edits: Iterable[Edit]) -> PlainText:
        """Replace stretches of this text, which are given in order."""
        changes = [edit for edit in edits if self.text[edit[0] : edit[1]] != edit[2]]
        if not changes:
            return self
        sources = self.sources
        if sources is None:
            sources = numpy.arange(len(self.text)) + numpy.array([[0], [1]])
        parts, done = [], 0
        for start, end, new in changes:
            parts += [self.text[done:start], new]
            done = end
        starts, ends, lengths = numpy.array([(s, e, len(new)) for s, e, new in changes]).T
        # Each new character stands for the whole of the stretch that it replaces.
        inside = numpy.zeros(len(self.text) + 1, "int64")
        inside[starts] += 1
        inside[ends] -= 1
        counts = 1 - inside.cumsum()[:-1]
        counts[starts] = lengths
        sources = sources.copy()
        sources[1, starts] = sources[1, ends - 1]
        return PlainText("".join([*parts, self.text[done:]]), sources.repeat(counts, 1))


def plain_text(text: str) -> PlainText:
    plain = PlainText(text).edited(_markup(text))
    if not plain.text.isascii():
        plain = plain.edited(_characters(plain.text))
    plain = plain.edited((*rule.span(), rule[0][0]) for rule in _RULE.finditer(plain.text))
    return plain.edited(plain_spacing(plain.text, plain.sources))


def _markup(text: str) -> Iterator[Edit]:
    for match in _MARKUP.finditer(text) if "<" in text or "&" in text else ():
        if match[0][0] == "<":
            yield *match.span(), " " if match["block"] else ""
        elif len(character := html.unescape(match[0])) == 1:
            yield *match.span(), character


def _characters(text: str) -> Iterator[Edit]:
    for match in _CHARACTERS.finditer(text):
        composed = unicodedata.normalize("NFC", match[0])
        yield *match.span(), "" if match["unseen"] else _PLAIN_CHARACTERS.get(match[0], composed)
