"""Ids for the mentions of a text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import srsly

from ..records import Entity, Mention, Record
from ..records.errors import RelextError
from ..records.ids import join_ids
from ..text.abbreviations import defined_abbreviations
from ..text.typography import plain_text
from .index import NameIndex, known_id
from .ranking import (
    UNTRAINED_WEIGHTS,
    Candidates,
    choose,
    fit_weights,
    in_context,
    similar_concepts,
)
from .table import Name

LabelledSpan = tuple[int, int, str]
# A name, and its entity type in lower case.
Key = tuple[str, str]
# By entity type in lower case.
Indexes = dict[str, NameIndex]

_VERSION = 1
_ANY_LABEL = ""
_NO_NAMES = NameIndex.build({})
_FOLDS = 5
_LEAST_TRIALS = 50
_LONGEST_TO_APPROXIMATE = 200
_CONTEXT_MENTIONS = 25
_CACHED_NAMES = 5_000
_CONJUNCTION = re.compile(r",? (?:and/or|and|or) |, |(?<=[a-z]{3})/(?=[a-z]{3})")


@dataclass
class Linker:
    """Looks names up by entity type: in what it `learned`, then in `tables`, then in `weak`.

    `weak` has the names of partly annotated records, which are mostly a machine's work.
    `frequencies` counts the other records that mention each id. `weights` rank the candidates
    for an unknown name.
    """

    tables: Indexes
    weak: Indexes
    learned: Indexes
    frequencies: dict[str, int]
    weights: dict[str, list[float]] = field(default_factory=dict)
    _cache: dict[Key, str | Candidates] = field(default_factory=dict)

    @classmethod
    def build(cls, names: Iterable[Name], records: Sequence[Record] = ()) -> Linker:
        """Learn from a table, and from annotated records, which overrule it."""
        records = [_in_plain_text(record) for record in records if gold_ids(record)]
        weak = _record_indexes(record for record in records if "entities" in record.partial)
        records = [record for record in records if "entities" not in record.partial]
        tables = _table_indexes(names)
        linker = cls._learn(tables, weak, records)
        trials: dict[str, list[tuple[Candidates, str]]] = defaultdict(list)
        for fold in range(_FOLDS):
            others = [record for index, record in enumerate(records) if index % _FOLDS != fold]
            held_out = cls._learn(tables, weak, others)
            for record in records[fold::_FOLDS]:
                for label, trial in held_out._trials(record):
                    trials[label].append(trial)
        linker.weights = {
            label: fit_weights(found)
            for label, found in trials.items()
            if len(found) >= _LEAST_TRIALS
        }
        return linker

    @classmethod
    def from_bytes(cls, data: bytes) -> Linker:
        saved = srsly.msgpack_loads(data)
        if saved["version"] != _VERSION:
            raise RelextError(
                f"The linker was saved in format {saved['version']}, and this release reads "
                f"format {_VERSION}. Use the release of spacy-relext that trained the pipeline."
            )
        tables, weak, learned = (
            {label: NameIndex.from_dict(index) for label, index in part.items()}
            for part in saved["indexes"]
        )
        return cls(tables, weak, learned, saved["frequencies"], saved["weights"])

    def to_bytes(self) -> bytes:
        indexes = [
            {label: index.to_dict() for label, index in part.items()}
            for part in (self.tables, self.weak, self.learned)
        ]
        rest = {"frequencies": self.frequencies, "weights": self.weights}
        return srsly.msgpack_dumps({"version": _VERSION, "indexes": indexes, **rest})

    def link(self, text: str, mentions: Sequence[LabelledSpan], threshold: float) -> list[str]:
        """Give each mention's id, or "" where none is known or has `threshold` probability."""
        spans = sorted(set(mentions))
        keys = _meant_names(text, spans)
        ids, unknown = self._look_up(keys, _aliases(text, spans, keys))
        for key, candidates in unknown:
            chance, kb_id = choose(candidates, self.weights.get(key[1], UNTRAINED_WEIGHTS))
            ids[key] = kb_id if chance >= threshold else ""
        key_of = dict(zip(spans, keys, strict=True))
        return [ids[key_of[mention]] for mention in mentions]

    @classmethod
    def _learn(cls, tables: Indexes, weak: Indexes, records: Sequence[Record]) -> Linker:
        frequencies = Counter(
            kb_id for record in records for kb_id in sorted({*gold_ids(record).values()})
        )
        return cls(tables, weak, _record_indexes(records), dict(frequencies))

    def _trials(self, record: Record) -> Iterator[tuple[str, tuple[Candidates, str]]]:
        """Yield the candidates and the right id of each name in a record that is unknown."""
        spans = sorted({(m.start, m.end, entity.label) for entity, m in record.mentions()})
        keys, right = _meant_names(record.text, spans), gold_ids(record)
        right_ids = {key: right.get(span, "") for key, span in zip(keys, spans, strict=True)}
        for key, candidates in self._look_up(keys, _aliases(record.text, spans, keys))[1]:
            if candidates:
                yield key[1], (candidates, right_ids[key])

    def _look_up(
        self, keys: list[Key], aliases: dict[Key, Key]
    ) -> tuple[dict[Key, str], Iterator[tuple[Key, Candidates]]]:
        """Give the ids of a document's known names, and the candidates for the others."""
        found = {key: self._id_or_candidates(key) for key in dict.fromkeys(keys)}
        ids = {key: value for key, value in found.items() if isinstance(value, str)}
        ids = {key: ids[other] for key, other in aliases.items() if other in ids} | ids
        first_places = {key: place for place, key in reversed(list(enumerate(keys)))}

        def candidates(key: Key, similar: Candidates) -> Candidates:
            place = first_places[key]
            near = keys[max(place - _CONTEXT_MENTIONS, 0) : place + _CONTEXT_MENTIONS]
            linked = [
                (k[0], known[k]) for k in dict.fromkeys(near) if k[1] == key[1] and known.get(k)
            ]
            return in_context(key[0], similar, linked)

        known = ids.copy()
        return ids, (
            (key, candidates(key, value))
            for key, value in found.items()
            if key not in known and not isinstance(value, str)
        )

    def _id_or_candidates(self, key: Key) -> str | Candidates:
        if key in self._cache:
            return self._cache[key]
        name, indexes = key[0], self._indexes(key[1])
        found: str | Candidates | None = known_id(name, indexes)
        if len(name) > _LONGEST_TO_APPROXIMATE:
            return found or ""
        if found is None:
            found = _coordinated_ids(name, indexes)
        if found is None:
            found = similar_concepts(name, indexes, self.frequencies)
        if len(self._cache) >= _CACHED_NAMES:
            self._cache.clear()
        self._cache[key] = found
        return found

    def _indexes(self, label: str) -> list[NameIndex]:
        tables = [self.tables[key] for key in (label, _ANY_LABEL) if key in self.tables]
        return [self.learned.get(label, _NO_NAMES), *tables, self.weak.get(label, _NO_NAMES)]


def gold_ids(record: Record) -> dict[LabelledSpan, str]:
    """Give the id, or the joined ids, of each mention that has any."""
    ids: dict[LabelledSpan, list[str]] = defaultdict(list)
    for entity, mention in record.mentions():
        if entity.id:
            ids[mention.start, mention.end, entity.label].append(entity.id)
    return {span: join_ids(found) for span, found in ids.items()}


def _in_plain_text(record: Record) -> Record:
    plain = plain_text(record.text)
    if plain.sources is None:
        return record

    def moved(entity: Entity) -> Entity:
        places = plain.to_plain([(m.start, m.end) for m in entity.mentions]).tolist()
        return replace(entity, mentions=[Mention(s, e) for s, e in places if s < e])

    return replace(record, text=plain.text, entities=list(map(moved, record.entities or ())))


def _record_indexes(records: Iterable[Record]) -> Indexes:
    counts: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for record in records:
        ids = gold_ids(record).items()
        found = {(label, record.text[start:end], kb_id) for (start, end, label), kb_id in ids}
        for label, text, kb_id in sorted(found):
            counts[label.casefold()][text, kb_id] += 1
    return {label: NameIndex.build(found) for label, found in counts.items()}


def _table_indexes(names: Iterable[Name]) -> Indexes:
    votes: dict[str, dict[tuple[str, str], float]] = defaultdict(dict)
    named: set[str] = set()
    for name in names:
        # A concept's first name is its preferred one, and beats another concept's synonym.
        votes[name.label.casefold()].setdefault((name.text, name.id), 1 if name.id in named else 2)
        named.add(name.id)
    return {label: NameIndex.build(found) for label, found in votes.items()}


def _meant_names(text: str, mentions: Sequence[LabelledSpan]) -> list[Key]:
    """Each mention's text, with the abbreviations that the document defines spelled out."""
    long_forms = defined_abbreviations(text, [mention[:2] for mention in mentions])

    def spelled_out(name: str) -> str:
        for short in (name, name.removesuffix("s"), name + "s"):
            if short in long_forms:
                name = long_forms[short]
                break
        return " ".join([long_forms.get(word, word) for word in name.split()])

    return [(spelled_out(text[start:end]), label.casefold()) for start, end, label in mentions]


def _aliases(text: str, mentions: Sequence[LabelledSpan], keys: list[Key]) -> dict[Key, Key]:
    """Pair the two names of "tacrolimus (FK506)", each way."""
    aliases: dict[Key, Key] = {}
    for ((_, end, _), outer), ((start, stop, _), inner) in pairwise(
        zip(mentions, keys, strict=True)
    ):
        bracketed = (
            start == end + 2 and text.startswith(" (", end) and text.startswith((")", ";"), stop)
        )
        if bracketed and outer[1] == inner[1]:
            aliases |= {outer: inner, inner: outer}
    return aliases


def _coordinated_ids(name: str, indexes: list[NameIndex]) -> str | None:
    """Link "renal and hepatic failure" if every part is known, with the words that it shares."""
    parts = [part.split() for part in _CONJUNCTION.split(name)]
    if len(parts) < 2:
        return None
    first, last = parts[0], parts[-1]
    readings = [
        [*([*part, *last[1:]] for part in parts[:-1]), last],
        [*([*part, *last[-1:]] for part in parts[:-1]), last],
        [first, *([*first[:-1], *part] for part in parts[1:])],
        parts,
    ]
    for reading in readings:
        ids = [known_id(" ".join(words), indexes) or "" for words in reading]
        if all(ids):
            return join_ids(ids)
    return None
