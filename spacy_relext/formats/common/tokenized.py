"""Text and offsets for corpora that give only tokens."""

from itertools import accumulate
from typing import Any

import spacy
from spacy.language import Language

from ...records import Mention
from ...records.errors import RelextError
from .json_values import checked
from .report import Cursor
from .source import MAX_RECORD_CHARS

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}


class TokenizedText:
    """Sentences of tokens, joined with single spaces."""

    def __init__(self, cursor: Cursor, sentences: list[Any]) -> None:
        self.cursor = cursor
        written = [
            checked(token, str, "a token")
            for sentence in sentences
            for token in checked(sentence, list, "a sentence")
        ]
        brackets = sum(token in _BRACKETS for token in written)
        cursor.repaired("tokens such as -LRB-, written as brackets", count=brackets)
        tokens = [_BRACKETS.get(token, token) for token in written]
        self.text = " ".join(tokens)
        self.token_starts = list(accumulate((len(token) + 1 for token in tokens), initial=0))
        self.sentence_starts = list(accumulate(map(len, sentences), initial=0))

    def mention(self, first: int, stop: int, sentence: int | None = None) -> Mention | None:
        """The mention of the tokens `first:stop`, counted in the document or in a sentence."""
        sentences = len(self.sentence_starts) - 1
        if sentence is None or 0 <= sentence < sentences:
            base = self.sentence_starts[sentence or 0]
            if 0 <= first < stop and base + stop < len(self.token_starts):
                start, end = self.token_starts[base + first], self.token_starts[base + stop] - 1
                if start < end:
                    return Mention(start, end)
        where = "" if sentence is None else f" of sentence {sentence}"
        self.cursor.lost("mentions outside the text", f"tokens {first} to {stop - 1}{where}")
        return None


def blank_pipeline(lang: str) -> Language:
    try:
        nlp = spacy.blank(lang)
    except ImportError as error:
        raise RelextError(f"spaCy has no tokenizer for the language '{lang}': {error}") from None
    nlp.max_length = MAX_RECORD_CHARS
    return nlp
