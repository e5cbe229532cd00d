"""Where in its text a relation shows best."""

import re
from bisect import bisect_right
from itertools import pairwise, product

from ..records import Entity, Evidence, Offsets, Record, Relation
from .sentences import sentence_starts

# The most characters of a sentence that are shown on either side of a mention.
_CONTEXT = 200


def name_of(record: Record, entity: Entity) -> str:
    """Give an entity's first mention or, if it has none, its id."""
    if not entity.mentions:
        return entity.id or "(no mention)"
    first = min(entity.mentions)
    pieces = first.fragments or [(first.start, first.end)]
    return " … ".join(record.text[start:end] for start, end in pieces)


def focus_of(record: Record, relation: Relation) -> Evidence | None:
    """Give a relation's evidence, or else its entities' nearest mentions."""
    if relation.evidence:
        return relation.evidence
    entities = record.entities or []
    pairs = product(entities[relation.head].mentions, entities[relation.tail].mentions)
    nearest = min(pairs, key=lambda pair: abs(pair[0].start - pair[1].start), default=None)
    if nearest is None:
        return None
    head, tail = nearest
    return Evidence((head.start, head.end), (tail.start, tail.end))


def excerpt(record: Record, relation: Relation) -> list[tuple[str, str]]:
    """Give the sentences around a relation as (text, role): "head", "tail", "bridge" or ""."""
    entities = record.entities or []
    if focus := focus_of(record, relation):
        marks = [("head", focus.head), ("tail", focus.tail), *(("bridge", t) for t in focus.bridge)]
    else:
        marks = [
            (role, (mention.start, mention.end))
            for role, index in (("head", relation.head), ("tail", relation.tail))
            for mention in entities[index].mentions[:1]
        ]
    pieces, shown = [], 0
    spans = [offsets for _, offsets in marks]
    for start, end in surroundings(record.text, sentence_edges(record.text), spans, _CONTEXT):
        if start > shown:
            pieces.append((" … ", ""))
        edges = {start, end, *(edge for span in spans for edge in span if start < edge < end)}
        for left, right in pairwise(sorted(edges)):
            role = next((role for role, mark in marks if mark[0] <= left < mark[1]), "")
            pieces.append((record.text[left:right], role))
        shown = end
    return [*pieces, (" …", "")] if pieces and shown < len(record.text) else pieces


def sentence_edges(text: str) -> list[int]:
    return [*sentence_starts(text), len(text)]


def surroundings(text: str, edges: list[int], marks: list[Offsets], reach: int) -> list[Offsets]:
    """Widen each mark to its sentence, by at most `reach` on each side, and join what touches."""
    windows: list[Offsets] = []
    for start, end in sorted(marks):
        left, right = edges[bisect_right(edges, start) - 1], edges[bisect_right(edges, end - 1)]
        if start - left > reach:
            left = _next_word(text, start - reach, start)
        if right - end > reach:
            right = _next_word(text, end + reach - 20, end + reach)
        if windows and left <= windows[-1][1]:
            left, earlier_right = windows.pop()
            right = max(right, earlier_right)
        windows.append((left, right))
    return windows


def _next_word(text: str, start: int, limit: int) -> int:
    space = re.search(r"\s", text[start:limit])
    return start + space.end() if space else start
