"""Known names as hints for the tagger: where they occur in a text, and what their words are like.

A name is the polynomial hash of its words, so it matches however a tokenizer splits it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy
from numpy import ndarray
from spacy.strings import hash_string  # type: ignore[attr-defined]

from .spelling import plain, stem
from .table import Name

# Hyphens, quotes and spaces count for nothing; other punctuation must match.
_PIECE = re.compile(r"[^\W\d_]+|\d+|[^\w\s\-‐‑–'’\"]")
_BASE, _MODULUS = 0x9E3779B97F4A7C15, 2**64
_LONGEST_NAME = 24
_MOST_COUNTED_LABELS = 12
_PARTS = 6
_POSITIONS = 4


@dataclass
class Words:
    """Distinct tokens. Appending one to a name with hash `h` gives `h * shift + hash`."""

    hashes: ndarray
    shifts: ndarray
    parts: ndarray

    @classmethod
    def of(cls, texts: Iterable[str]) -> Words:
        rows = numpy.frombuffer(b"".join(map(_describe, texts)), "uint64").reshape(-1, 2 + _PARTS)
        return cls(rows[:, 0], rows[:, 1], rows[:, 2:])


@dataclass
class NameSet:
    """Sorted hashes of names and of their beginnings. `values` is 0 for a mere beginning."""

    hashes: ndarray
    values: ndarray

    @classmethod
    def build(cls, names: Iterable[tuple[str, int]]) -> NameSet:
        """The first value given for a name is kept."""
        values = {0: 0}
        for text, value in names:
            total = 0
            for piece in _pieces(text):
                total = (total * _BASE + hash_string(piece)) % _MODULUS
                values.setdefault(total, 0)
            if total:
                values[total] = values[total] or value
        hashes = sorted(values)
        return cls(numpy.array(hashes, "uint64"), numpy.array([values[h] for h in hashes], "int32"))

    def find(
        self, words: Words, tokens: ndarray, ends: ndarray
    ) -> list[tuple[int, ndarray, ndarray]]:
        """Give the length, first tokens and values of the names in a text, shortest first.

        `tokens` indexes `words`, and `ends` gives the end of each token's document.
        """
        hashes, shifts = words.hashes[tokens], words.shifts[tokens]
        starts = numpy.flatnonzero(shifts != 1)
        totals = numpy.zeros(len(starts), "uint64")
        found = []
        for length in range(1, _LONGEST_NAME + 1):
            lasts = starts + length - 1
            totals = totals * shifts[lasts] + hashes[lasts]
            places, known = _search(self.hashes, totals)
            whole = known & (self.values[places] != 0) & (shifts[lasts] != 1)
            found.append((length, starts[whole], self.values[places[whole]]))
            growing = known & (lasts + 1 < ends[starts])
            starts, totals = starts[growing], totals[growing]
            if not len(starts):
                break
        return found


@dataclass
class Gazetteer:
    """A table's names, by kind: a kind is a type, or a category within one.

    `kind_labels` gives each kind's type. `counts` (parts, types) says how many names of each
    type have a word, a last word, a suffix or a prefix whose hash is in `parts`.
    """

    names: NameSet
    kind_labels: ndarray
    parts: ndarray
    counts: ndarray

    @classmethod
    def build(cls, names: list[Name]) -> Gazetteer:
        common = Counter(name.label for name in names).most_common()
        labels = {label: number for number, (label, _) in enumerate(common)}
        distinct = dict.fromkeys((name.label, name.category) for name in names)
        kinds = {kind: number for number, kind in enumerate(distinct, 1)}
        name_set = NameSet.build((name.text, kinds[name.label, name.category]) for name in names)
        kind_labels = numpy.array([0, *(labels[label] for label, _ in kinds)])
        return cls(name_set, kind_labels, *_count_parts(names, [*labels][:_MOST_COUNTED_LABELS]))

    @classmethod
    def from_dict(cls, data: dict) -> Gazetteer:
        return cls(NameSet(**data["names"]), data["kind_labels"], data["parts"], data["counts"])

    def to_dict(self) -> dict:
        return vars(self) | {"names": vars(self.names)}

    @property
    def match_rows(self) -> int:
        return 1 + 2 * _POSITIONS * len(self.kind_labels)

    @property
    def count_width(self) -> int:
        return _PARTS * self.counts.shape[1]

    def matches(self, words: Words, tokens: ndarray, ends: ndarray) -> ndarray:
        """Give two rows a token, for the kind and the type of the longest name that covers it."""
        rows = numpy.zeros((len(tokens), 2), "int64")
        for length, starts, kinds in self.names.find(words, tokens, ends):
            both = numpy.stack([kinds, len(self.kind_labels) + self.kind_labels[kinds]], 1)
            positions = numpy.array([0, *[1] * (length - 2), 2] if length > 1 else [3])
            covered = starts[:, None] + numpy.arange(length)
            rows[covered] = 1 + _POSITIONS * both[:, None] + positions[:, None]
        return rows

    def part_counts(self, words: Words) -> ndarray:
        """Give each word's counts (words, count width), on a log scale."""
        places, known = _search(self.parts, words.parts)
        counts = self.counts[places] * known[..., None]
        return numpy.log1p(counts, dtype="float32").reshape(len(counts), -1) / 2


def _count_parts(names: list[Name], labels: list[str]) -> tuple[ndarray, ndarray]:
    """Count each word once a concept, and each suffix or prefix once a word."""
    uses: dict[str, set[tuple[str, str, bool]]] = defaultdict(set)
    for name in names:
        words = [piece for piece in _pieces(name.text) if piece.isalnum()]
        uses[name.label].update((name.id, word, False) for word in words)
        if words and ", " not in name.text:
            uses[name.label].add((name.id, words[-1], True))
    counts: dict[int, list[int]] = defaultdict(lambda: [0] * max(len(labels), 1), {})
    counts[0][0] = 0
    for column, label in enumerate(labels):
        for (word, is_last), count in Counter(use[1:] for use in uses[label]).items():
            anywhere, last, *affixes = _part_hashes(word)
            counts[last if is_last else anywhere][column] += count
            for affix in () if is_last else affixes:
                counts[affix][column] += 1
    parts = sorted(counts)
    table = numpy.array([counts[part] for part in parts]).clip(max=2**16 - 1).astype("uint16")
    return numpy.array(parts, "uint64"), table


def _search(hashes: ndarray, wanted: ndarray) -> tuple[ndarray, ndarray]:
    places = numpy.minimum(hashes.searchsorted(wanted), len(hashes) - 1)
    return places, hashes[places] == wanted


def _pieces(text: str) -> list[str]:
    return [stem(piece) for piece in _PIECE.findall(plain(text))]


def _part_hashes(word: str) -> list[int]:
    parts = word, f"{word}$", f"3{word[-3:]}$", f"4{word[-4:]}$", f"6{word[-6:]}$", f"^{word[:5]}"
    return [hash_string(part) for part in parts]


@lru_cache(maxsize=50_000)
def _describe(token: str) -> bytes:
    pieces = _pieces(token)
    total, shift = 0, 1
    for piece in pieces:
        total, shift = (total * _BASE + hash_string(piece)) % _MODULUS, shift * _BASE % _MODULUS
    parts = _part_hashes(max(pieces, key=len, default=""))
    return numpy.array([total, shift, *parts], "uint64").tobytes()
