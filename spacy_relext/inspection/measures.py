"""Facts about one record, which both `debug` and `init` count."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace

from ..records import Entity, Record, Relation
from ..text.sentences import sentence_distance, sentence_starts

LabelledSpan = tuple[int, int, str]
# A label, and its head's index unless the label is symmetric.
Answer = tuple[str, int | None]


def text_key(text: str) -> str:
    """What the copies of a text share, whatever their case and spacing."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def arguments(record: Record) -> Iterator[tuple[Relation, Entity, Entity]]:
    """Yield each relation that holds, with its head and tail."""
    entities = record.entities or []
    for relation in record.positive_relations():
        yield relation, entities[relation.head], entities[relation.tail]


def sentence_distances(record: Record) -> list[int | None]:
    """For each relation that holds, the sentence breaks between its nearest mentions."""
    starts = sentence_starts(record.text)
    return [sentence_distance(starts, head, tail) for _, head, tail in arguments(record)]


def answer(relation: Relation, symmetric: Collection[str]) -> Answer:
    return str(relation.label), None if relation.label in symmetric else relation.head


def answers_by_pair(
    record: Record, symmetric: Collection[str]
) -> dict[frozenset[int], set[Answer]]:
    """Give the distinct relations of each unordered pair of entities."""
    answers = defaultdict(set)
    for relation in record.positive_relations():
        answers[frozenset((relation.head, relation.tail))].add(answer(relation, symmetric))
    return answers


def without_repeats(record: Record, symmetric: Collection[str]) -> Record:
    """Keep one of each relation, as training and scoring do."""
    if record.relations is None:
        return record
    distinct = {(frozenset((r.head, r.tail)), answer(r, symmetric)): r for r in record.relations}
    return replace(record, relations=list(distinct.values()))


def labelled_spans(record: Record) -> set[LabelledSpan]:
    return {(mention.start, mention.end, entity.label) for entity, mention in record.mentions()}


def hidden_mentions(record: Record) -> set[LabelledSpan]:
    """The mentions that `doc.ents` cannot hold, because a longer one overlaps them."""
    return hidden_spans(labelled_spans(record))


def hidden_spans(spans: set[LabelledSpan]) -> set[LabelledSpan]:
    taken, hidden = bytearray(max((end for _, end, _ in spans), default=0)), set()
    for start, end, label in sorted(spans, key=lambda s: (s[0] - s[1], s)):
        if taken.find(1, start, end) >= 0:
            hidden.add((start, end, label))
        else:
            taken[start:end] = b"\x01" * (end - start)
    return hidden


def hidden_relations(record: Record, hidden: set[LabelledSpan]) -> int:
    """Count the relations of entities that have only hidden mentions."""

    def is_hidden(entity: Entity) -> bool:
        spans = {(mention.start, mention.end, entity.label) for mention in entity.mentions}
        return bool(spans) and spans <= hidden

    return sum(is_hidden(head) or is_hidden(tail) for _, head, tail in arguments(record))
