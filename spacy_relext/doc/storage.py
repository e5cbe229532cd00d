"""Records on a `Doc`, and back.

`doc._.relext` holds the record's JSON form without the text, plus the keys in `_BOOKKEEPING`.
Plain values survive every way of saving or sending a `Doc`.
"""

import json
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy
from spacy.attrs import IDX, LENGTH, ORTH, SPACY
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ..records import FORMAT_VERSION, Entity, Mention, Offsets, Record, Relation
from ..records.errors import RecordError
from ..records.ids import split_ids
from ..records.json_form import (
    Json,
    entity_from_json,
    entity_to_json,
    record_from_json,
    record_to_json,
    relation_from_json,
    relation_to_json,
)
from .views import EntityView, RelationView, covering_span

# The span group in which a gold document has all its mentions, overlapping ones included.
SPANS_KEY = "mentions"
# Whether the entities came from the user, what `set_entities` put into `doc.ents`, and which
# extractor found what.
_BOOKKEEPING = ("given", "ents", "found_by")

EntityLike = (
    Span | Sequence[Span] | Entity | Json | tuple[int, int, str] | tuple[int, int, str, str]
)
RelationLike = Relation | Json | tuple[Span | int, str | None, Span | int]


def gold_doc(nlp: Language, record: Record) -> Doc:
    """Make a document with all of a record's annotation, to train on or to compare with."""
    doc = nlp.make_doc(record.text)
    _store(doc, record, given=record.entities is not None)
    if record.entities is not None:
        spans = _mention_spans(doc, record.entities)
        doc.spans[SPANS_KEY] = spans
        _set_gold_ents(doc, filter_spans(spans), record)
    return doc


def input_doc(nlp: Language, record: Record, *, given_entities: bool = False) -> Doc:
    """Make a document for a pipeline to annotate: text, id, passages and meta, no relations."""
    doc = nlp.make_doc(record.text)
    bare = Record(record.text, record.id, passages=record.passages, meta=record.meta)
    _store(doc, bare, given=False)
    if given_entities:
        if record.entities is None:
            raise RecordError("the entities should be given, but the record has none annotated")
        _give(doc, record.entities)
    return doc


def to_record(doc: Doc) -> Record:
    """Give what a document holds. Without stored entities, those of `doc.ents` stand in."""
    # Through JSON, since msgpack turns the lists in `meta` into tuples.
    data = json.loads(json.dumps(doc._.relext or {}))
    for key in _BOOKKEEPING:
        data.pop(key, None)
    record = record_from_json(data | {"text": text_of(doc)})
    if record.entities is None and doc.has_annotation("ENT_IOB"):
        record.entities = _as_entities(doc, doc.ents)
    return record


def set_entities(doc: Doc, entities: Iterable[EntityLike]) -> Doc:
    """Give a document its entities, which the pipeline then leaves alone.

    Each item is one of:

    - a labelled `Span`, or a tuple `(start_char, end_char, label)` with an optional id at the
      end. Those with the same label and id become one entity. "NIL" and "-1" are no id;
    - a list of spans: the mentions of one entity;
    - an `Entity`, or its JSON form.

    Mentions may overlap. Any relations that the document had are removed.
    """
    _give(doc, _as_entities(doc, entities))
    update_stored(doc, ents=_ents(doc))
    return doc


def clear_entities(doc: Doc) -> Doc:
    """Forget a document's given entities and its relations, so that a pipeline finds its own.

    `doc.ents` is emptied too, unless it has been edited since `set_entities`.
    """
    doc.set_ents(list(doc.ents) if has_edited_ents(doc) else [], default="missing")
    for key in ("entities", "relations", *_BOOKKEEPING):
        (doc._.relext or {}).pop(key, None)
    return doc


def set_relations(doc: Doc, relations: Iterable[RelationLike]) -> Doc:
    """Give a document its gold relations, between its stored entities or else `doc.ents`.

    Each item is a `Relation`, its JSON form, or `(head, label, tail)`, where head and tail are
    mention spans or indices of entities.
    """
    record = to_record(doc)
    entities = record.entities or []
    owners: dict[tuple[int, int], list[int]] = {}
    for index, entity in enumerate(entities):
        for mention in entity.mentions:
            span = covering_span(doc, mention.start, mention.end)
            owners.setdefault((span.start, span.end), []).append(index)

    def index_of(argument: Span | int) -> int:
        if not isinstance(argument, Span):
            return _plain(argument)
        _check_span(doc, argument)
        found = owners.get((argument.start, argument.end), [])
        if len(found) > 1:
            found = [index for index in found if entities[index].label == argument.label_]
        if len(found) != 1:
            raise RecordError(
                f"'{argument.text}' is not a mention of exactly one entity. Call set_entities "
                "first, or pass the entity's index."
            )
        return found[0]

    def as_json(item: RelationLike) -> Json:
        if isinstance(item, dict):
            return item
        if isinstance(item, Relation):
            return relation_to_json(item)
        head, label, tail = item
        return {"head": index_of(head), "tail": index_of(tail), "label": label}

    length = _text_length(doc)
    checked = [relation_from_json(as_json(item), len(entities), length) for item in relations]
    _set_gold_ents(doc, list(doc.ents), record)
    update_stored(doc, given=True, entities=[entity_to_json(entity) for entity in entities])
    update_stored(doc, relations=[relation_to_json(relation) for relation in checked], found_by={})
    return doc


def text_of(doc: Doc) -> str:
    """`doc.text`, several times faster, since it makes no `Token` objects."""
    strings, tokens = doc.vocab.strings, _token_values(doc, ORTH, SPACY)
    return "".join([strings[word] + " " if space else strings[word] for word, space in tokens])


def token_offsets(doc: Doc) -> list[Offsets]:
    return [(start, start + length) for start, length in _token_values(doc, IDX, LENGTH)]


def has_given_entities(doc: Doc) -> bool:
    """Whether the entities came from the user, so that no component may change them."""
    return bool(doc._.relext and doc._.relext.get("given"))


def has_edited_ents(doc: Doc) -> bool:
    """Whether `doc.ents` is no longer what `set_entities` made it."""
    then = (doc._.relext or {}).get("ents")
    return then is not None and list(map(list, then)) != _ents(doc)


def stored_entities(doc: Doc) -> list[Entity]:
    """The given entities, or those among which relations were last predicted."""
    length = _text_length(doc)
    return [entity_from_json(item, length) for item in (doc._.relext or {}).get("entities", ())]


def get_entities(doc: Doc) -> list[EntityView]:
    """Give typed views of the stored entities, related or not."""
    return [EntityView(doc, index, entity) for index, entity in enumerate(stored_entities(doc))]


def get_relations(doc: Doc) -> list[RelationView]:
    """What `doc._.relations` gives, even where another package has that name."""
    items = (doc._.relext or {}).get("relations")
    if not items:
        return []
    entities, length = get_entities(doc), _text_length(doc)
    relations = (relation_from_json(item, len(entities), length) for item in items)
    return [
        RelationView(
            entities[r.head], entities[r.tail], r.label, r.score, r.symmetric, r.evidence, r.meta
        )
        for r in relations
        if r.label is not None and not r.is_negative
    ]


def _store(doc: Doc, record: Record, *, given: bool) -> None:
    data = record_to_json(record)
    del data["text"]
    update_stored(doc, given=given, **data)


def update_stored(doc: Doc, **values: Any) -> None:
    doc._.relext = {"version": FORMAT_VERSION, **(doc._.relext or {}), **values}


def _give(doc: Doc, entities: list[Entity]) -> None:
    update_stored(doc, given=True, entities=[entity_to_json(entity) for entity in entities])
    for key in ("relations", "found_by"):
        doc._.relext.pop(key, None)
    # Blocking the other tokens keeps spaCy's own `ner` from adding to them.
    doc.set_ents(filter_spans(_mention_spans(doc, entities)), default="blocked")


def _ents(doc: Doc) -> list[list[int | str]]:
    return [[span.start_char, span.end_char, span.label_, span.kb_id_] for span in doc.ents]


def _set_gold_ents(doc: Doc, spans: list[Span], record: Record) -> None:
    # In gold data the other tokens are unknown or known not to be entities, never off limits.
    doc.set_ents(spans, default="missing" if "entities" in record.partial else "outside")


def _mention_spans(doc: Doc, entities: list[Entity]) -> list[Span]:
    spans: dict[tuple[int, int, str], Span] = {}
    for entity in entities:
        for mention in entity.mentions:
            span = covering_span(doc, mention.start, mention.end, entity.label, entity.id or "")
            spans.setdefault((span.start, span.end, entity.label), span)
    return [spans[key] for key in sorted(spans)]


def _as_entities(doc: Doc, items: Iterable[EntityLike]) -> list[Entity]:
    entities: list[Entity] = []
    by_id: dict[tuple[str, str], Entity] = {}
    length = _text_length(doc)
    for item in items:
        data, is_mention = _entity_json(doc, item)
        entity = entity_from_json(data, length)
        for kb_id in (split_ids(entity.id or "") or [None]) if is_mention else [entity.id]:
            own = replace(entity, id=kb_id, mentions=list(entity.mentions))
            first = by_id.setdefault((own.label, kb_id), own) if kb_id else own
            if is_mention and first is not own:
                first.mentions += own.mentions
            else:
                entities.append(own)
    return entities


def _entity_json(doc: Doc, item: Any) -> tuple[Json, bool]:
    """Give an item's JSON form, and whether it is a lone mention that may join others."""
    if isinstance(item, Entity):
        return entity_to_json(item), False
    if isinstance(item, dict):
        return item, False
    spans = [item] if isinstance(item, Span) else item
    if isinstance(spans, list | tuple) and spans and all(isinstance(s, Span) for s in spans):
        for span in spans:
            _check_span(doc, span)
        mentions = [Mention(span.start_char, span.end_char) for span in spans]
        entity = Entity(spans[0].label_, mentions, spans[0].kb_id_ or None)
        return entity_to_json(entity), isinstance(item, Span)
    if isinstance(item, list | tuple) and len(item) in (3, 4):
        start, end, label, kb_id = map(_plain, (*item, None)[:4])
        return {"id": kb_id, "label": label, "mentions": [{"start": start, "end": end}]}, True
    raise RecordError(f"an entity is a Span or (start_char, end_char, label), not {item!r:.60}")


def _plain(value: Any) -> Any:
    """Offsets and indices often come from an array or a data frame."""
    return value.item() if isinstance(value, numpy.generic) else value


def _check_span(doc: Doc, span: Span) -> None:
    if span.doc is not doc:
        raise RecordError(f"the span '{span.text}' belongs to another Doc")
    if not len(span):
        raise RecordError(
            f"a span is empty. doc[start:end] takes token indices, and this document has "
            f"{len(doc)} tokens; for character offsets use doc.char_span(start, end, label)."
        )


def _token_values(doc: Doc, *attributes: int) -> list[Any]:
    return doc.to_array(list(attributes)).reshape(-1, len(attributes)).tolist()


def _text_length(doc: Doc) -> int:
    return doc[-1].idx + len(doc[-1].text_with_ws) if len(doc) else 0


Doc.set_extension("relext", default=None, force=True)
if not Doc.has_extension("relations"):
    Doc.set_extension("relations", getter=get_relations)
elif getattr(Doc.get_extension("relations")[2], "__module__", None) != __name__:
    warnings.warn(
        "Another package has doc._.relations, and keeps it. spacy-relext's relations are in "
        "spacy_relext.get_relations(doc).",
        stacklevel=1,
    )
