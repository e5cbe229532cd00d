"""The names of one entity type, ready to be looked up."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

from .similarity import SimilarityIndex
from .spelling import bag, squashed, stems

# The weight of the evidence that a name (first) means an id (second).
Votes = Mapping[tuple[str, str], float]

AMBIGUOUS = ""
_LEAST_CONCEPTS_FOR_SWAP = 3
_MOST_SWAPS = 12
_MOST_SIBLINGS = 20


@dataclass
class NameIndex:
    """Three dictionaries from ever looser forms of a name to its id, or to `AMBIGUOUS`.

    `swaps` has the words that stand for each other in a concept's names, as "renal" and "kidney"
    do. The rows of `similar` are the keys of `by_bag`.
    """

    by_text: dict[str, str]
    by_letters: dict[str, str]
    by_bag: dict[str, str]
    swaps: dict[str, list[str]]
    similar: SimilarityIndex

    @classmethod
    def build(cls, votes: Votes) -> NameIndex:
        by_letters = _elect(votes, squashed)
        by_bag = _elect(votes, lambda text: bag(stems(text)))
        by_text = {
            text: kb_id
            for text, kb_id in _elect(votes, str).items()
            if by_letters.get(squashed(text)) != kb_id
        }
        return cls(by_text, by_letters, by_bag, _swaps(by_bag), SimilarityIndex.build([*by_bag]))

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> NameIndex:
        fields: dict[str, Any] = data | {"similar": SimilarityIndex(**data["similar"])}
        return cls(**fields)

    def to_dict(self) -> dict[str, Any]:
        data = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return data | {"similar": vars(self.similar)}

    @cached_property
    def bags(self) -> list[str]:
        return list(self.by_bag)

    @cached_property
    def words_of_id(self) -> dict[str, str]:
        """All the words of each concept's names, each between spaces."""
        bags: dict[str, list[str]] = defaultdict(list)
        for key, kb_id in self.by_bag.items():
            bags[kb_id].append(key)
        return {kb_id: f" {' '.join(keys)} " for kb_id, keys in bags.items()}


def known_id(text: str, indexes: list[NameIndex]) -> str | None:
    """Look a name up as it is, then normalised. Earlier indexes win."""
    letters = squashed(text)
    for index in indexes:
        if (kb_id := index.by_text.get(text, index.by_letters.get(letters))) is not None:
            return kb_id
    key = bag(stems(text))
    return next((index.by_bag[key] for index in indexes if key in index.by_bag), None)


def _elect(votes: Votes, key_of: Callable[[str], str]) -> dict[str, str]:
    """Give each key the id of its weightiest name."""
    best: dict[str, tuple[float, str]] = {}
    for (text, kb_id), weight in votes.items():
        key = key_of(text)
        top, winner = best.get(key, (0.0, kb_id))
        if key and weight >= top:
            best[key] = weight, kb_id if weight > top or kb_id == winner else AMBIGUOUS
    return {key: kb_id for key, (_, kb_id) in best.items()}


def _swaps(by_bag: dict[str, str]) -> dict[str, list[str]]:
    siblings: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for key, kb_id in by_bag.items():
        words = key.split()
        for place, word in enumerate(words):
            if kb_id and word.isalpha() and len(word) > 2:
                siblings[kb_id, *words[:place], *words[place + 1 :]].append(word)
    pairs = {
        (group[0], *pair)
        for group, words in siblings.items()
        for pair in combinations(sorted(set(words[:_MOST_SIBLINGS])), 2)
    }
    swaps: dict[str, list[str]] = defaultdict(list)
    for (first, second), count in Counter(pair[1:] for pair in sorted(pairs)).most_common():
        if count >= _LEAST_CONCEPTS_FOR_SWAP:
            swaps[first].append(second)
            swaps[second].append(first)
    return {word: others[:_MOST_SWAPS] for word, others in swaps.items()}
