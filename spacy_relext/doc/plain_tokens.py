"""A document's tokens as models read them: in plain form, and without those that only typeset."""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy
from spacy.attrs import IDX, LENGTH, ORTH, SPACY
from spacy.tokens import Doc

from ..text.line_breaks import SENTENCE_END
from ..text.sentences import Breaks, find_breaks
from ..text.typography import PlainText, plain_text
from .storage import text_of


@dataclass(frozen=True)
class PlainTokens:
    """`kept` lists the tokens to read: not spare spacing or tags, but the ends of a list's lines.

    `offsets` (tokens, 2) places every token in the `plain` text, and `respelled` has the plain
    form of the kept ones that differ from it.
    """

    original: str
    plain: PlainText
    offsets: numpy.ndarray
    kept: numpy.ndarray
    respelled: dict[int, str]

    @cached_property
    def breaks(self) -> Breaks:
        return find_breaks(self.plain)


# Several components read each document. The key beside the value shows a change of tokens.
_known: WeakKeyDictionary[Doc, tuple[bytes, PlainTokens]] = WeakKeyDictionary()


def plain_tokens(doc: Doc) -> PlainTokens:
    key = doc.to_array([ORTH, SPACY]).tobytes()
    if doc not in _known or _known[doc][0] != key:
        _known[doc] = key, _find(doc)
    return _known[doc][1]


def plain_array(doc: Doc, attributes: list[int | str]) -> numpy.ndarray:
    """`doc.to_array` (tokens, attributes), for attributes of the words' plain forms."""
    values = doc.to_array(attributes).reshape(-1, len(attributes))
    if respelled := plain_tokens(doc).respelled:
        words = Doc(doc.vocab, list(respelled.values()))
        values[list(respelled)] = words.to_array(attributes).reshape(-1, len(attributes))
    return values


def token_spans(doc: Doc) -> numpy.ndarray:
    """(tokens, 2): the characters of each token."""
    return doc.to_array([IDX, LENGTH]).astype("int64").reshape(-1, 2).cumsum(1)


def _find(doc: Doc) -> PlainTokens:
    text, spans = text_of(doc), token_spans(doc)
    plain = plain_text(text)
    if plain.sources is None and "\n" not in text:
        return PlainTokens(text, plain, spans, numpy.arange(len(doc)), {})
    offsets = plain.to_plain(spans)
    # Another tokenizer may split what is one character in the plain text, such as "&amp;".
    offsets[1:, 0] = numpy.maximum(offsets[1:, 0], offsets[:-1, 1])
    kept, respelled = [], {}
    for index, ((start, end), own) in enumerate(zip(offsets.tolist(), spans.tolist(), strict=True)):
        word = plain.text[start:end].strip(" ")
        is_spare = word.isspace() and SENTENCE_END.search(plain.text, max(start - 4, 0), start)
        if word and not is_spare:
            kept.append(index)
            if word != text[own[0] : own[1]]:
                respelled[index] = word
    return PlainTokens(text, plain, offsets, numpy.array(kept, "int64"), respelled)
