"""Text and offsets for corpora that give only tokens."""

from itertools import accumulate
from typing import Any

import spacy
from spacy.language import Language

from ...records import Mention, Offsets
from ...records.errors import RelextError
from .json_values import checked
from .offsets import Quote
from .report import Cursor
from .source import MAX_RECORD_CHARS

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}


class TokenizedText:
    """Sentences of tokens: in the raw text if they are all there, or else joined with spaces."""

    def __init__(self, cursor: Cursor, sentences: list[Any], raw: str = "") -> None:
        self.cursor = cursor
        written = [
            checked(token, str, "a token")
            for sentence in sentences
            for token in checked(sentence, list, "a sentence")
        ]
        brackets = sum(token in _BRACKETS for token in written)
        cursor.repaired("tokens such as -LRB-, written as brackets", count=brackets)
        tokens = [_BRACKETS.get(token, token) for token in written]
        self.text, self.spans = raw, _aligned(tokens, raw) if raw else []
        if not self.spans:
            self.text = " ".join(tokens)
            starts = accumulate((len(token) + 1 for token in tokens), initial=0)
            self.spans = [(a, a + len(token)) for a, token in zip(starts, tokens, strict=False)]
        self.sentence_starts = list(accumulate(map(len, sentences), initial=0))

    def mention(self, first: int, stop: int, sentence: int | None = None) -> Mention | None:
        """The mention of the tokens `first:stop`, counted in the document or in a sentence."""
        sentences = len(self.sentence_starts) - 1
        if sentence is None or 0 <= sentence < sentences:
            base = self.sentence_starts[sentence or 0]
            if 0 <= first < stop and base + stop <= len(self.spans):
                start, end = self.spans[base + first][0], self.spans[base + stop - 1][1]
                if start < end:
                    return Mention(start, end)
        where = "" if sentence is None else f" of sentence {sentence}"
        self.cursor.lost("mentions outside the text", f"tokens {first} to {stop - 1}{where}")
        return None

    def quote(self, first: int, stop: int) -> Quote:
        """The characters of the tokens `first:stop`; past the text's end if there are no such."""
        if 0 <= first < stop <= len(self.spans):
            return Quote(((self.spans[first][0], self.spans[stop - 1][1]),), None)
        return Quote(((len(self.text), len(self.text) + 1),), f"tokens {first} to {stop - 1}")


def _aligned(tokens: list[str], text: str) -> list[Offsets]:
    spans, end = [], 0
    for token in tokens:
        start = text.find(token, end)
        if start < 0 or text[end:start].strip():
            return []
        spans.append((start, end := start + len(token)))
    return spans


def blank_pipeline(lang: str) -> Language:
    try:
        nlp = spacy.blank(lang)
    except ImportError as error:
        raise RelextError(f"spaCy has no tokenizer for the language '{lang}': {error}") from None
    nlp.max_length = MAX_RECORD_CHARS
    return nlp
