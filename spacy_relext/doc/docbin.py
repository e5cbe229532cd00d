"""spaCy's `.spacy` files, ours and those of the `rel_component` tutorial.

A `DocBin` is msgpack with plain arrays, so reading one unpickles nothing.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab
from srsly.msgpack import Unpacker, UnpackException

from ..formats.common.builder import GENERIC_ENTITY
from ..formats.common.json_values import checked
from ..formats.common.registry import Format
from ..formats.common.source import Source
from ..formats.common.target import Target
from ..formats.common.tokenized import blank_pipeline
from ..records import Entity, Mention, Record, Relation
from ..records.errors import RecordError
from .storage import SPANS_KEY, gold_doc, to_record

# spaCy keys extension values by tuples, though it declares strings.
_TUTORIAL_KEY: Any = ("._.", "rel", None, None)
_HUGE = "spacy-relext:integer"


def read(source: Source) -> Iterator[Record]:
    for number, doc in enumerate(_docs(source), 1):
        yield from source.attempt(None, _parse, doc, number)


def write(records: Iterable[Record], target: Target) -> None:
    nlp = blank_pipeline(target.lang)
    docs = DocBin(store_user_data=True, docs=(_packable(gold_doc(nlp, r)) for r in records))
    with target.binary() as file:
        file.write(docs.to_bytes())


def _packable(doc: Doc) -> Doc:
    """msgpack has no integers beyond 64 bits, so those are stored as their digits."""

    def integer(digits: str) -> Any:
        return int(digits) if -(2**63) <= int(digits) < 2**64 else {_HUGE: digits}

    if re.search(r"\d{19}", text := json.dumps(doc._.relext, default=str)):
        doc._.relext = json.loads(text, parse_int=integer)
    return doc


def _docs(source: Source) -> Iterator[Doc]:
    data = source.stream.read()
    try:
        yield from _unpack(DocBin().from_bytes(data))
    except (ValueError, KeyError, TypeError, IndexError, UnpackException) as error:
        raise RecordError(f"this is not a spaCy DocBin, or is damaged: {error}") from None


def _unpack(docs: DocBin) -> Iterator[Doc]:
    """Like `get_docs`, which spends most of its time setting up msgpack anew for every value."""
    packed, docs.user_data = docs.user_data, []
    groups, docs.span_groups = docs.span_groups, [b""] * len(docs)
    unpacker = Unpacker(raw=False, use_list=False, max_buffer_size=0)
    for number, doc in enumerate(docs.get_docs(Vocab())):
        if number < len(packed) and (user_data := packed[number]):
            unpacker.feed(user_data)
            doc.user_data.update(unpacker.unpack())
            if _HUGE.encode() in user_data:
                doc._.relext = json.loads(
                    json.dumps(doc._.relext),
                    object_hook=lambda value: int(value[_HUGE]) if _HUGE in value else value,
                )
        if groups[number] and not doc._.relext:
            doc.spans.from_bytes(groups[number])
        yield doc


def _parse(source: Source, doc: Doc, number: int) -> Record:
    source.document = f"number {number}"
    try:
        record = to_record(doc)
    except TypeError as error:
        raise RecordError(f"doc._.relext holds more than JSON values: {error}") from None
    if doc._.relext:
        return record
    spans = doc.ents or doc.spans.get(SPANS_KEY) or doc.spans.get("sc") or ()
    if spans and (not doc.ents or _TUTORIAL_KEY in doc.user_data):
        record.entities = [
            Entity(
                s.label_ or GENERIC_ENTITY, [Mention(s.start_char, s.end_char)], s.kb_id_ or None
            )
            for s in spans
        ]
    if _TUTORIAL_KEY in doc.user_data:
        starts = {span.start: index for index, span in enumerate(spans)}
        record.entities = record.entities or []
        record.relations = list(_tutorial_relations(source, doc, starts))
    return record


def _tutorial_relations(source: Source, doc: Doc, starts: dict[int, int]) -> Iterator[Relation]:
    """`doc._.rel` maps the first tokens of two entities to a value for every label."""
    for pair, values in checked(doc.user_data[_TUTORIAL_KEY] or {}, dict, "doc._.rel").items():
        try:
            head, tail = pair
            found = {label: value for label, value in values.items() if value >= 0.5}
        except TypeError, ValueError, AttributeError:
            raise RecordError(
                f"doc._.rel must map two token indices to labels and numbers, not {pair!r:.40} "
                f"to {values!r:.60}"
            ) from None
        for label, value in found.items():
            if head in starts and tail in starts:
                score = None if value == 1 else float(value)
                yield Relation(starts[head], starts[tail], str(label), score)
            else:
                source.lost("relations from a token that starts no entity", f"{label} {pair}")


FORMAT = Format(
    read=read,
    write=write,
    suffixes=(".spacy",),
    recognises=lambda source: source.head.startswith(b"x\x9c"),
    output_endings=(".spacy",),
)
