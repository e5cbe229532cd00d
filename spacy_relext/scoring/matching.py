"""Decide which predicted relations are hits, and which gold ones were missed."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal

from ..records import Entity, Mention, Offsets, Record, Relation
from ..records.errors import RelextError
from ..records.ids import plain_id
from ..text.sentences import sentence_distance, sentence_starts
from .counts import Kind

MatchBy = Literal["mention", "id", "strict"]

# A label and two arguments. An argument is an entity's id or its index.
_Fact = tuple[str, Hashable, Hashable]


@dataclass(frozen=True, slots=True)
class Outcome:
    """What became of one gold or predicted relation.

    `distance` counts sentence breaks between the gold entities or, for a false alarm, the
    predicted ones. It is None when an entity has no mention.
    """

    kind: Kind
    label: str
    score: float | None
    gold: Relation | None
    predicted: Relation | None
    distance: int | None


def match_relations(
    gold: Record,
    predicted: Record,
    *,
    by: MatchBy = "mention",
    symmetric: Collection[str] = (),
    tokens: Sequence[Offsets] = (),
) -> list[Outcome]:
    """Give an outcome for each prediction, best score first, and then for each miss.

    Predictions and gold relations are paired one to one, higher scores first. So dropping the
    predictions below any threshold changes nothing for those above it.

    `symmetric` adds to the labels that either record marks as symmetric. `tokens` are the
    offsets of the predicting pipeline's tokens: with them, a gold mention that starts or ends
    inside a token matches the whole tokens that cover it. "strict" asks for exact spans and types.
    """
    if by not in ("mention", "id", "strict"):
        raise RelextError(f"relations are matched by 'mention', 'id' or 'strict', not {by!r}")
    if gold.relations is None:
        return []
    gold_entities, entities = gold.entities or [], predicted.entities or []
    marked = {r.label for r in (*gold.relations, *(predicted.relations or ())) if r.symmetric}
    undirected = marked.union(symmetric)

    gold_names, names = _names(gold_entities, by), _names(entities, by)
    truths = _distinct(gold.positive_relations(), gold_names, undirected)
    ranked = sorted(predicted.positive_relations(), key=_rank)
    if by == "id":
        ranked = [relation for relation in ranked if has_ids(predicted, relation)]
        partners: Sequence[Sequence[Hashable]] = [[name] for name in names]
    elif by == "strict":
        partners = [
            [index for index in found if gold_entities[index].label == entity.label]
            for entity, found in zip(entities, match_entities(gold_entities, entities), strict=True)
        ]
    else:
        partners = match_entities(gold_entities, entities, tokens)

    def options(label: str, relation: Relation) -> Iterator[_Fact]:
        for head, tail in product(partners[relation.head], partners[relation.tail]):
            yield label, head, tail
            if label in undirected:
                yield label, tail, head

    claims = _distinct(ranked, names, undirected)
    credited = _pair_up(
        {
            claim: [fact for fact in options(claim[0], relation) if fact in truths]
            for claim, relation in claims.items()
        }
    )
    starts = sentence_starts(gold.text) if claims or truths else []
    listed = {frozenset((gold_names[r.head], gold_names[r.tail])) for r in gold.relations}

    def distance(among: list[Entity], relation: Relation) -> int | None:
        return sentence_distance(starts, among[relation.head], among[relation.tail])

    outcomes = []
    for claim, relation in claims.items():
        label, score = claim[0], relation.score
        if claim in credited:
            truth = truths.pop(credited[claim])
            apart = distance(gold_entities, truth)
            outcomes.append(Outcome("hit", label, score, truth, relation, apart))
        elif "relations" not in gold.partial or any(
            frozenset(fact[1:]) in listed for fact in options(label, relation)
        ):
            apart = distance(entities, relation)
            outcomes.append(Outcome("false_alarm", label, score, None, relation, apart))
    for (label, _, _), truth in truths.items():
        outcomes.append(Outcome("miss", label, None, truth, None, distance(gold_entities, truth)))
    return outcomes


def match_entities(
    gold: list[Entity], predicted: list[Entity], tokens: Sequence[Offsets] = ()
) -> list[list[int]]:
    """Give, for each predicted entity, the indices of the gold ones that it stands for.

    Those are the ones with which it shares a mention, the likeliest first: the one that shares
    most, and then the one with its id. A given entity stands for itself alone, although a
    composite mention is shared with others.
    """
    if [(e.id, e.label, e.mentions) for e in gold] == [
        (e.id, e.label, e.mentions) for e in predicted
    ]:
        return [[index] for index in range(len(gold))]
    owners: dict[Offsets, set[int]] = {}
    for index, entity in enumerate(gold):
        for mention in entity.mentions:
            for offsets in ((mention.start, mention.end), _whole_tokens(mention, tokens)):
                owners.setdefault(offsets, set()).add(index)

    def partners(entity: Entity) -> list[int]:
        shared = Counter(i for m in entity.mentions for i in owners.get((m.start, m.end), ()))
        kb_id = plain_id(entity.id or "")
        return sorted(shared, key=lambda i: (-shared[i], plain_id(gold[i].id or "") != kb_id, i))

    return [partners(entity) for entity in predicted]


def has_ids(record: Record, relation: Relation) -> bool:
    """Whether both of a relation's entities have a knowledge-base id."""
    entities = record.entities or []
    return bool(entities[relation.head].id and entities[relation.tail].id)


def _whole_tokens(mention: Mention, tokens: Sequence[Offsets]) -> Offsets:
    first = bisect_right(tokens, mention.start, key=lambda token: token[1])
    last = bisect_left(tokens, mention.end, key=lambda token: token[0]) - 1
    return (tokens[first][0], tokens[last][1]) if first <= last else (mention.start, mention.end)


def _names(entities: list[Entity], by: MatchBy) -> list[Hashable]:
    return [plain_id(e.id) if by == "id" and e.id else index for index, e in enumerate(entities)]


def _rank(relation: Relation) -> float:
    return -(1.0 if relation.score is None else relation.score)


def _distinct(
    relations: list[Relation], names: list[Hashable], undirected: Collection[str | None]
) -> dict[_Fact, Relation]:
    """Keep the first relation that states each fact."""
    facts: dict[_Fact, Relation] = {}
    for relation in relations:
        label, head, tail = str(relation.label), names[relation.head], names[relation.tail]
        if not (label in undirected and (label, tail, head) in facts):
            facts.setdefault((label, head, tail), relation)
    return facts


def _pair_up(options: dict[_Fact, list[_Fact]]) -> dict[_Fact, _Fact]:
    """Give as many claims as possible a gold fact of their own, in order (Kuhn's algorithm).

    A claim takes the first of its options that is free. One that could stand for either of two
    facts makes way for a later one that has no choice.
    """
    holders: dict[_Fact, _Fact] = {}

    def place(claim: _Fact, tried: set[_Fact]) -> bool:
        for fact in sorted(options[claim], key=holders.__contains__):
            if fact not in tried:
                tried.add(fact)
                if fact not in holders or place(holders[fact], tried):
                    holders[fact] = claim
                    return True
        return False

    for claim in options:
        place(claim, set())
    return {claim: fact for fact, claim in holders.items()}
