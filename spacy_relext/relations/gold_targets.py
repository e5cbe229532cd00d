"""Gold relations laid over candidate pairs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy

from ..records import Record, Relation
from .candidates import Window
from .label_scheme import LabelScheme


@dataclass
class Targets:
    """(pairs, labels) each: which relations hold, and for which the record gives an answer."""

    holds: numpy.ndarray
    known: numpy.ndarray


def gold_targets(record: Record, window: Window, scheme: LabelScheme) -> Targets:
    holds, unrelated = numpy.zeros_like(window.allowed), numpy.zeros_like(window.allowed)
    rows = {(head, tail): row for row, (head, tail) in enumerate(window.entity_pairs.tolist())}
    for relation in record.relations or ():
        column = scheme.label_numbers.get(relation.label or "")
        for pair in _directions(relation, scheme):
            if pair in rows and relation.is_negative:
                unrelated[rows[pair]] = True
            elif pair in rows and column is not None:
                holds[rows[pair], column] = True
    holds &= window.allowed
    is_complete = record.relations is not None and "relations" not in record.partial
    return Targets(holds, window.allowed if is_complete else window.allowed & (holds | unrelated))


def unreachable(record: Record, windows: Sequence[Window], scheme: LabelScheme) -> list[Relation]:
    """Give the gold relations that no candidate covers, which can only be missed."""
    rows = {
        (head, tail, scheme.labels[column])
        for window in windows
        for head, tail, column in _allowed_triples(window).tolist()
    }
    return [
        relation
        for relation in record.positive_relations()
        if not any((*pair, relation.label) in rows for pair in _directions(relation, scheme))
    ]


def _allowed_triples(window: Window) -> numpy.ndarray:
    rows, columns = window.allowed.nonzero()
    return numpy.column_stack([window.entity_pairs[rows], columns])


def _directions(relation: Relation, scheme: LabelScheme) -> list[tuple[int, int]]:
    pair = relation.head, relation.tail
    either_way = relation.is_negative or relation.label in scheme.symmetric
    return [pair, pair[::-1]] if either_way else [pair]
