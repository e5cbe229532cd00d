"""A document's sentences, paragraphs and mentions, counted in tokens."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy
from spacy.attrs import LOWER
from spacy.tokens import Doc

from ..doc.plain_tokens import plain_array, plain_tokens, token_spans
from ..records import Entity
from ..records.errors import RecordError

MAX_MENTIONS = 100_000

# The columns of an array of mentions.
START, END, ENTITY, START_CHAR, END_CHAR = range(5)


@dataclass
class Layout:
    """`mentions` has a row for each mention of each entity, in reading order.

    That order comes from the text, never from how the entities were listed. Only the tokens that
    models read are counted, and `tokens` gives each one's index in the document.
    """

    doc: Doc
    tokens: numpy.ndarray
    entities: list[Entity]
    types: numpy.ndarray  # The number of each entity's type.
    mentions: numpy.ndarray
    words: numpy.ndarray  # A hash of each token in lower case.
    sentence_starts: numpy.ndarray
    paragraph_starts: numpy.ndarray


def lay_out(doc: Doc, entities: list[Entity], type_numbers: Mapping[str, int]) -> Layout:
    """Expand mentions to whole tokens. Entities of a type that has no number are left out."""
    if (count := sum(len(entity.mentions) for entity in entities)) > MAX_MENTIONS:
        raise RecordError(
            f"the document has {count:,} mentions, and the limit is {MAX_MENTIONS:,}: split it"
        )
    types = [type_numbers.get(entity.label, -1) for entity in entities]
    places = [sorted({(m.start, m.end) for m in entity.mentions}) for entity in entities]
    found = sorted(
        (start, end, types[index], entity.id or "", places[index], index)
        for index, entity in enumerate(entities)
        if types[index] >= 0
        for start, end in places[index]
    )
    plain = plain_tokens(doc)
    token_starts, token_ends = token_spans(doc)[plain.kept].T
    rows = [(0, 0, index, start, end) for start, end, *_, index in found if len(plain.kept)]
    mentions = numpy.array(rows, "int64").reshape(-1, 5)
    mentions[:, END] = token_starts.searchsorted(mentions[:, END_CHAR]).clip(min=1)
    # A mention may start on the space after a token, which is then no part of it.
    first = token_ends.searchsorted(mentions[:, START_CHAR], "right")
    mentions[:, START] = numpy.minimum(first, mentions[:, END] - 1)
    return Layout(
        doc,
        plain.kept,
        entities,
        numpy.array(types, "int64"),
        mentions,
        words=plain_array(doc, [LOWER]).view("int64")[plain.kept, 0],
        sentence_starts=token_ends.searchsorted(plain.breaks.sentences, "right"),
        paragraph_starts=token_ends.searchsorted(plain.breaks.paragraphs, "right"),
    )
