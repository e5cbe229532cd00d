"""Propose the pairs to score, each inside a window of the document.

The model reads a window as if it were the whole document, so cost grows linearly with length,
and "the first sentence" or "the most frequent entity" mean the same in a book as in an abstract.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol, runtime_checkable

import numpy

from ..records.errors import RecordError
from .label_scheme import LabelScheme
from .token_layout import END, ENTITY, START, Layout

MAX_WINDOW_MENTIONS = 320


@dataclass
class Window:
    """A stretch of tokens and its candidates.

    `mentions` counts tokens from `start`. Its entity column and `pairs` index `entities`,
    which lists the document's entities in the order that they appear here.
    """

    layout: Layout
    start: int
    end: int
    entities: numpy.ndarray  # (entities,)
    mentions: numpy.ndarray  # (mentions, 5), with the columns of `Layout.mentions`
    sentences: numpy.ndarray  # (tokens,): each token's sentence, from 0
    pairs: numpy.ndarray  # (pairs, 2): head and tail
    allowed: numpy.ndarray  # (pairs, labels)

    @property
    def tokens(self) -> numpy.ndarray:
        """The index of each of its tokens in the document."""
        return self.layout.tokens[self.start : self.end]

    @property
    def entity_pairs(self) -> numpy.ndarray:
        """The pairs as indices of the document's entities."""
        return self.entities[self.pairs]


@runtime_checkable
class Proposer(Protocol):
    def __call__(self, layout: Layout, scheme: LabelScheme) -> list[Window]: ...


@dataclass(frozen=True)
class WindowProposer:
    """Proposes every pair in a window whose types some label joins.

    A document is cut into paragraphs, unless the training data has relations across them. What
    is longer than `window` tokens is cut into windows that overlap by a quarter. A window shrinks
    until it has at most `max_pairs` candidates.
    """

    window: int = 800
    max_sentences: int | None = None
    max_pairs: int = 2048
    self_pairs: bool = False

    def __call__(self, layout: Layout, scheme: LabelScheme) -> list[Window]:
        if not len(layout.mentions):
            return []
        cuts = [0] if scheme.across_paragraphs else layout.paragraph_starts.tolist()
        return [
            window
            for start, end in pairwise(sorted({*cuts, len(layout.words)}))
            for window in self._slide(layout, scheme, start, end)
            if len(window.pairs)
        ]

    def _slide(self, layout: Layout, scheme: LabelScheme, start: int, end: int) -> Iterator[Window]:
        size = self.window
        while True:
            stop = end if start + size >= end else _sentence_start(layout, start + size, size // 4)
            window = self._window(layout, scheme, start, stop)
            if window is None:
                if stop - start <= 1:
                    raise RecordError(f"too many mentions start at token {start} to be scored")
                size = (stop - start) * 3 // 4
                continue
            yield window
            if stop == end:
                return
            quarter = (stop - start) // 4
            start = _sentence_start(layout, stop - quarter, quarter)
            size = min(size * 3 // 2 + 1, self.window)

    def _window(self, layout: Layout, scheme: LabelScheme, start: int, end: int) -> Window | None:
        """Give the window over these tokens, or None if it would be too crowded."""
        first, last = layout.mentions[:, START].searchsorted([start, end])
        if last - first > MAX_WINDOW_MENTIONS:
            return None
        mentions = layout.mentions[first:last].copy()
        mentions[:, : END + 1] = numpy.minimum(mentions[:, : END + 1], end) - start
        places: dict[int, int] = {}
        mentions[:, ENTITY] = [
            places.setdefault(e, len(places)) for e in mentions[:, ENTITY].tolist()
        ]
        entities = numpy.array(list(places), "int64")
        sentences = layout.sentence_starts.searchsorted(numpy.arange(start, end), "right")
        sentences -= sentences[0]

        types, order = layout.types[entities], numpy.arange(len(entities))
        in_order = (order[:, None] <= order).astype("int64")
        allowed = scheme.allowed[types[:, None], types, in_order]
        proposed = allowed.any(-1)
        if not self.self_pairs:
            numpy.fill_diagonal(proposed, False)
        if self.max_sentences is not None:
            sentence = sentences[mentions[:, START]]
            these, those = numpy.nonzero(abs(sentence[:, None] - sentence) <= self.max_sentences)
            near = numpy.zeros_like(proposed)
            near[mentions[these, ENTITY], mentions[those, ENTITY]] = True
            proposed &= near
        pairs = numpy.argwhere(proposed)
        if len(pairs) > self.max_pairs:
            return None
        return Window(layout, start, end, entities, mentions, sentences, pairs, allowed[proposed])


def make_window_proposer(
    window: int = 800,
    max_sentences: int | None = None,
    max_pairs: int = 2048,
    self_pairs: bool = False,
) -> Proposer:
    """`max_sentences` is the most sentence breaks between a pair's nearest mentions."""
    if window < 8 or max_pairs < 2:
        raise ValueError("A proposer needs a window of at least 8 tokens and at least 2 pairs.")
    return WindowProposer(window, max_sentences, max_pairs, self_pairs)


def _sentence_start(layout: Layout, token: int, reach: int) -> int:
    """Move back to the start of the token's sentence, if that is within reach."""
    start = int(layout.sentence_starts[layout.sentence_starts.searchsorted(token, "right") - 1])
    return start if token - start <= reach else token
