"""The record as JSON values: a line of the native format, and what a `Doc` stores."""

from collections.abc import Mapping, Sequence
from typing import Any

from .errors import RecordError
from .record import FORMAT_VERSION, Entity, Evidence, Mention, Offsets, Passage, Record, Relation

Json = dict[str, Any]

_RECORD_KEYS = {"version", "id", "text", "entities", "relations", "passages", "partial", "meta"}
_ENTITY_KEYS = {"id", "label", "mentions", "meta"}
_RELATION_KEYS = {"head", "tail", "label", "score", "symmetric", "evidence", "meta"}


def record_to_json(record: Record) -> Json:
    """Give a record's JSON form, without the optional keys that are empty."""
    data: Json = {} if record.id is None else {"id": record.id}
    data["text"] = record.text
    if record.passages:
        data["passages"] = [
            {"start": passage.start, "end": passage.end, "kind": passage.kind}
            for passage in record.passages
        ]
    if record.entities is not None:
        data["entities"] = [entity_to_json(entity) for entity in record.entities]
    if record.relations is not None:
        data["relations"] = [relation_to_json(relation) for relation in record.relations]
    if record.partial:
        data["partial"] = list(record.partial)
    if record.meta:
        data["meta"] = record.meta
    return data


def entity_to_json(entity: Entity) -> Json:
    data: Json = {} if entity.id is None else {"id": entity.id}
    data["label"] = entity.label
    data["mentions"] = [
        {"start": m.start, "end": m.end, "fragments": [_span(piece) for piece in m.fragments]}
        if m.fragments
        else {"start": m.start, "end": m.end}
        for m in entity.mentions
    ]
    if entity.meta:
        data["meta"] = entity.meta
    return data


def relation_to_json(relation: Relation) -> Json:
    data: Json = {"head": relation.head, "tail": relation.tail, "label": relation.label}
    if relation.score is not None:
        data["score"] = relation.score
    if relation.symmetric:
        data["symmetric"] = True
    if evidence := relation.evidence:
        data["evidence"] = {
            "head": _span(evidence.head),
            "tail": _span(evidence.tail),
            "bridge": [_span(token) for token in evidence.bridge],
        }
    if relation.meta:
        data["meta"] = relation.meta
    return data


def record_from_json(data: Any) -> Record:
    """Check and read a record's JSON form. Keys that the format lacks move into `meta`."""
    _check_object(data, "a record")
    version = data.get("version", FORMAT_VERSION)
    if version != FORMAT_VERSION:
        raise RecordError(
            f"the record has format version {version!r} and this release reads version "
            f"{FORMAT_VERSION}: upgrade spacy-relext"
        )
    text = _string(data, "text", "a record")
    record = Record(text, _id(data), meta=_meta(data, _RECORD_KEYS))
    record.partial = tuple(_list(data, "partial"))
    if any(kind not in ("entities", "relations") for kind in record.partial):
        raise RecordError(f'"partial" may list "entities" and "relations", not {data["partial"]}')
    record.passages = [
        Passage(*_offsets(item, len(text), "a passage", 0), _string(item, "kind", "a passage"))
        for item in _list(data, "passages")
    ]
    if data.get("entities") is not None:
        record.entities = [entity_from_json(item, len(text)) for item in _list(data, "entities")]
    if data.get("relations") is not None:
        count = len(record.entities or ())
        record.relations = [
            relation_from_json(item, count, len(text)) for item in _list(data, "relations")
        ]
    return record


def entity_from_json(data: Any, text_length: int) -> Entity:
    _check_object(data, "an entity")
    if "mentions" not in data:
        raise RecordError('an entity needs "mentions", a list of {"start": ..., "end": ...}')
    mentions = [_mention(item, text_length) for item in _list(data, "mentions")]
    label = _string(data, "label", "an entity")
    if not label:
        raise RecordError('an entity\'s "label" is empty')
    return Entity(label, mentions, _id(data), _meta(data, _ENTITY_KEYS))


def relation_from_json(data: Any, entity_count: int, text_length: int) -> Relation:
    _check_object(data, "a relation")
    for role in ("head", "tail"):
        index = data.get(role)
        if type(index) is not int or not 0 <= index < entity_count:
            raise RecordError(
                f'a relation\'s "{role}" is {index!r}, but must be the index of one of the '
                f"{entity_count} entities, counted from 0, not a token or character offset"
            )
    label = None if data.get("label", "") is None else _string(data, "label", "a relation")
    score, symmetric = data.get("score"), data.get("symmetric", False)
    if score is not None and (type(score) not in (int, float) or not abs(score) < float("inf")):
        raise RecordError(f'a relation\'s "score" must be a number, not {score!r}')
    if type(symmetric) is not bool:
        raise RecordError(f'a relation\'s "symmetric" must be true or false, not {symmetric!r}')
    evidence = _evidence(data["evidence"], text_length) if data.get("evidence") else None
    meta = _meta(data, _RELATION_KEYS)
    return Relation(data["head"], data["tail"], label, score, symmetric, evidence, meta)


def _span(offsets: Offsets) -> Json:
    return {"start": offsets[0], "end": offsets[1]}


def _mention(data: Any, text_length: int) -> Mention:
    start, end = _offsets(data, text_length, "a mention")
    if "fragments" not in data:
        return Mention(start, end)
    pieces = tuple(_offsets(item, text_length, "a fragment") for item in _list(data, "fragments"))
    if any(left < start or right > end for left, right in pieces):
        raise RecordError(f"the mention at {start}-{end} does not enclose its fragments")
    return Mention(start, end, pieces)


def _evidence(data: Any, text_length: int) -> Evidence:
    _check_object(data, '"evidence"')
    return Evidence(
        _offsets(data.get("head"), text_length, "the evidence's head"),
        _offsets(data.get("tail"), text_length, "the evidence's tail"),
        tuple(_offsets(item, text_length, "a bridge token") for item in _list(data, "bridge")),
    )


def _offsets(data: Any, text_length: int, what: str, least_length: int = 1) -> Offsets:
    if isinstance(data, list | tuple) and len(data) == 2:
        start, end = data
    else:
        _check_object(data, what)
        start, end = data.get("start"), data.get("end")
    if type(start) is not int or type(end) is not int:
        raise RecordError(f'{what} needs whole numbers "start" and "end", not {start!r}, {end!r}')
    if start < 0 or end > text_length or end - start < least_length:
        raise RecordError(
            f"{what} at {start}-{end} is empty or outside the text of {text_length} characters"
        )
    return start, end


def _check_object(data: Any, what: str) -> None:
    if not isinstance(data, dict):
        raise RecordError(f"{what} must be a JSON object, not {data!r:.60}")


def _string(data: Json, key: str, owner: str) -> str:
    value = data.get(key)
    if not isinstance(value, str):
        found = f"not {value!r:.60}" if key in data else f"and has only {', '.join(data) or '{}'}"
        raise RecordError(f'{owner} needs a string "{key}", {found}')
    return value


def _list(data: Json, key: str) -> Sequence[Any]:
    value = data.get(key)
    if value is not None and not isinstance(value, list | tuple):
        raise RecordError(f'"{key}" must be a list, not {value!r:.60}')
    return value or ()


def _id(data: Json) -> str | None:
    value = data.get("id")
    if value is not None and type(value) not in (str, int):
        raise RecordError(f'"id" must be a string, not {value!r:.60}')
    return None if value is None else str(value)


def _meta(data: Mapping[str, Any], known: set[str]) -> Json:
    meta = data.get("meta") or {}
    _check_object(meta, '"meta"')
    if data.keys() <= known:
        return meta
    return {key: value for key, value in data.items() if key not in known} | meta
