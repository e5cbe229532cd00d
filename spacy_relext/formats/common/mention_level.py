"""A record as annotation tools show it: labelled spans, and arrows between two spans."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from ...records import Entity, Mention, Record, Relation
from .target import Target


class Arrow(NamedTuple):
    """A relation between two items of the list of spans."""

    head: int
    tail: int
    relation: Relation


def spans_and_arrows(
    record: Record, target: Target
) -> tuple[list[tuple[Entity, Mention]], list[Arrow]]:
    """Draw each relation once: between its evidence, or else between its closest mentions."""
    entities = record.entities or []
    spans = list(record.mentions())
    firsts = [0]
    for entity in entities:
        firsts.append(firsts[-1] + len(entity.mentions))
    arrows = []
    for relation in record.relations or ():
        if pair := shown_mentions(entities, relation):
            arrows.append(
                Arrow(firsts[relation.head] + pair[0], firsts[relation.tail] + pair[1], relation)
            )
        else:
            target.lost("relations of an entity without mentions", relation.label or "")
    target.lost("entities without mentions", count=sum(not e.mentions for e in entities))
    target.lost(
        "groups of mentions (each mention is written alone, each relation once)",
        count=sum(len(entity.mentions) > 1 for entity in entities),
    )
    return spans, arrows


def shown_mentions(entities: Sequence[Entity], relation: Relation) -> tuple[int, int] | None:
    """The indices of the head's and the tail's mention that best stand for a relation."""
    heads, tails = entities[relation.head].mentions, entities[relation.tail].mentions
    if not heads or not tails:
        return None
    if evidence := relation.evidence:
        head_spans, tail_spans = ([(m.start, m.end) for m in side] for side in (heads, tails))
        if evidence.head in head_spans and evidence.tail in tail_spans:
            return head_spans.index(evidence.head), tail_spans.index(evidence.tail)
    ordered = sorted((mention.start, index) for index, mention in enumerate(tails))
    pairs = []
    for head, mention in enumerate(heads):
        middle = bisect_left(ordered, (mention.start, 0))
        for start, tail in ordered[max(middle - 1, 0) : middle + 2]:
            pairs.append((mention == tails[tail], abs(start - mention.start), head, tail))
    return min(pairs)[2:]
