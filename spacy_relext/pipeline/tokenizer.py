"""`spacy-relext.Tokenizer.v1`: the default rules, with the breaks that technical text needs."""

import re
from collections.abc import Callable, Iterable

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.util import compile_infix_regex, compile_prefix_regex, compile_suffix_regex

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


def make_tokenizer() -> Callable[[Language], Tokenizer]:
    return _tokenizer


def _tokenizer(nlp: Language) -> Tokenizer:
    defaults = nlp.Defaults

    def extend(rules: Iterable[str | re.Pattern[str]] | None, more: list[str]) -> list:
        return [*(rules or ()), *more]

    suffixes = compile_suffix_regex(extend(defaults.suffixes, _SUFFIXES))
    infixes = compile_infix_regex(extend(defaults.infixes, _INFIXES))
    return Tokenizer(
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
