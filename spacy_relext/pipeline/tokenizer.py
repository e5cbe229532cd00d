"""`spacy-relext.Tokenizer.v1`: the default rules, with the breaks that technical text needs."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy
from spacy.attrs import NORM
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.util import compile_infix_regex, compile_prefix_regex, compile_suffix_regex

from ..doc.plain_tokens import token_spans
from ..text.typography import plain_text

_PREFIXES = [r"-(?=[^\W\d])"]
_SUFFIXES = [
    r"(?<=\w)[-+]",  # "cocaine- and", "Na+"
    r"(?<!\.[A-Z])(?<=[A-Z])\.",  # "hepatitis C.", but not "U.S."
]
_INFIXES = [
    r"[()\[\]+]",  # "GABA(A)", "[3H]nicotine", "saline+DMSO"
    r"(?<=[\w)\]+])(?:-+|/)(?=[^\W\d]|[(\[])",  # "(AZT)-induced", "P450-mediated"
    r"(?<=[^\W\d])(?:-+|/)(?=\d)",  # "thallium-201"
]
_CACHED_WORDS = 100_000
_FILLER = re.compile(r"\s+|\S+")


class PlainTokenizer(Tokenizer):
    """Splits a text where its plain form splits. Spare spacing and tags are tokens besides."""

    def __call__(self, text: str) -> Doc:
        plain = plain_text(text)
        plain_doc = super().__call__(plain.text)
        if plain.sources is None:
            return plain_doc
        firsts, ends = token_spans(plain_doc).T
        spans = numpy.column_stack([plain.sources[0, firsts], plain.sources[1, ends - 1]]).tolist()
        tokens: list[tuple[int, int, int]] = []  # Start, end and norm.
        for (start, end), norm in zip(spans, plain_doc.to_array(NORM).tolist(), strict=True):
            if end > (done := tokens[-1][1] if tokens else 0) and not text[start].isspace():
                _add_fillers(tokens, text, start)
                tokens.append((max(start, done), end, norm))
        _add_fillers(tokens, text, len(text))
        following = [start for start, _, _ in tokens[1:]] + [len(text)]
        spaces = [end < start for (_, end, _), start in zip(tokens, following, strict=True)]
        doc = Doc(self.vocab, [text[start:end] for start, end, _ in tokens], spaces)
        norms: Any = numpy.array([[norm] for *_, norm in tokens], "uint64")
        return doc.from_array([NORM], norms)


def _add_fillers(tokens: list[tuple[int, int, int]], text: str, until: int) -> None:
    done = tokens[-1][1] if tokens else 0
    if text[done:until] != " " or not tokens:
        for filler in _FILLER.finditer(text, done, until):
            # As in spaCy, one space after a word belongs to no token.
            start = filler.start() + (filler.start() > 0 and filler[0][0] == " ")
            if start < filler.end():
                tokens.append((start, filler.end(), 0))


def make_tokenizer() -> Callable[[Language], Tokenizer]:
    return _tokenizer


def _tokenizer(nlp: Language) -> Tokenizer:
    defaults = nlp.Defaults

    def extend(rules: Iterable[str | re.Pattern[str]] | None, more: list[str]) -> list:
        return [*(rules or ()), *more]

    suffixes = compile_suffix_regex(extend(defaults.suffixes, _SUFFIXES))
    infixes = compile_infix_regex(extend(defaults.infixes, _INFIXES))
    return PlainTokenizer(
        nlp.vocab,
        rules=defaults.tokenizer_exceptions,
        prefix_search=compile_prefix_regex(extend(defaults.prefixes, _PREFIXES)).search,
        suffix_search=_not_inside_words(suffixes).search,
        infix_finditer=_not_inside_words(infixes).finditer,
        token_match=defaults.token_match,
        url_match=defaults.url_match,
        max_cache_size=_CACHED_WORDS,
    )


def _not_inside_words(rules: re.Pattern[str]) -> re.Pattern[str]:
    # Trying every rule between every two letters is most of a tokenizer's time on new words.
    return re.compile(rf"(?!(?<=[a-z])[a-z])(?:{rules.pattern})")
