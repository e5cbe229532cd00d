"""Forms of a name in which differences that seldom matter are gone."""

import re
import unicodedata
from functools import lru_cache

_WORD = re.compile(r"[^\W\d_]+|\d+")
_POSSESSIVE = re.compile(r"['’]s\b")
_PLURAL = re.compile(r"(?<=..[^siu])s$|(?<=ss)es$")
_BRITISH = re.compile(r"[ao](?=e.)|(?<=..o)u(?=r)")
_FILLERS = frozenset({"of", "the"})
_LONGEST_ACRONYM = 4


def is_acronym(text: str) -> bool:
    """Whether letter case tells this apart from a word: "NO", "AIDS", "CsA"."""
    return len(text) <= _LONGEST_ACRONYM and not text[1:].islower() and text != text.lower()


def plain(text: str) -> str:
    """Drop accents, spell Greek letters out, and drop the possessive."""
    if not text.isascii():
        text = "".join(map(_plain_letter, unicodedata.normalize("NFKD", text)))
    return _POSSESSIVE.sub("", text)


def squashed(text: str) -> str:
    """Letters and digits alone, so that "MK 801" meets "MK-801"."""
    joined = "".join(_WORD.findall(plain(text)))
    return joined if is_acronym(joined) else joined.casefold()


def stems(text: str) -> list[str]:
    return [stem(word) for word in _WORD.findall(plain(text)) if word not in _FILLERS]


def bag(words: list[str]) -> str:
    """Words in any order, so that "Failure, Renal" meets "renal failure"."""
    return " ".join(sorted(words))


@lru_cache(maxsize=15_000)
def stem(word: str) -> str:
    """A word in the singular and in American spelling, roughly."""
    if len(word) > 1 and is_acronym(word):
        return word.removesuffix("s")
    word = word.casefold().replace("sulph", "sulf")
    word = word[:-3] + "y" if word.endswith("ies") else _PLURAL.sub("", word)
    return _BRITISH.sub("", word) if len(word) > 4 else word


def _plain_letter(char: str) -> str:
    if "α" <= char <= "ω":
        return f" {unicodedata.name(char).split()[-1].lower()} "
    # Marks above U+036F belong to scripts in which they are not optional.
    return "" if "\u0300" <= char <= "\u036f" else char
