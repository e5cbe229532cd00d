"""Find the text and the id among a row's columns or an object's keys."""

from collections.abc import Collection

from ...records import Passage
from ...records.errors import RecordError
from ...records.json_form import Json
from .json_values import identifier, optional, other_fields
from .source import ReadOptions

_ID_NAMES = ("id", "pmid", "doc_id", "document_id", "note_id")


def text_fields(names: Collection[str], options: ReadOptions) -> list[str]:
    """The fields that make up the text: those asked for, else text, else title and abstract."""
    if options.text_field:
        asked = options.text_field
        return [_field(names, name) for name in ([asked] if asked in names else asked.split(","))]
    if text := _find(names, "text"):
        return [text]
    if abstract := _find(names, "abstract"):
        return [name for name in (_find(names, "title"), abstract) if name]
    raise RecordError(
        f'there is no "text" among {_listed(names)}. Name the right one with --text-field'
    )


def id_field(names: Collection[str], options: ReadOptions) -> str | None:
    if options.id_field:
        return _field(names, options.id_field)
    return next(filter(None, (_find(names, name) for name in _ID_NAMES)), None)


def with_text_and_id(data: Json, options: ReadOptions) -> Json:
    """Rename an object's fields to those of the native format."""
    texts, id_name = text_fields(data, options), id_field(data, options)
    text, passages = join_passages([(name, optional(data, name, str)) for name in texts])
    renamed = other_fields(data, *texts, id_name or "")
    displaced = {key: renamed[key] for key in ("id", "text") if key in renamed}
    if displaced:
        renamed["meta"] = displaced | optional(renamed, "meta", dict)
    if len(texts) > 1:
        renamed["passages"] = [{"start": p.start, "end": p.end, "kind": p.kind} for p in passages]
    return renamed | {"text": text, "id": identifier(data.get(id_name or ""))}


def join_passages(parts: list[tuple[str, str]]) -> tuple[str, list[Passage]]:
    """Join (kind, text) pairs with single spaces, as PubTator does, leaving out empty ones."""
    passages, start = [], 0
    for kind, text in parts:
        if text:
            passages.append(Passage(start, start + len(text), kind.lower()))
            start += len(text) + 1
    return " ".join(text for _, text in parts if text), passages


def _find(names: Collection[str], wanted: str) -> str | None:
    if wanted in names:
        return wanted
    return next((name for name in names if name.strip().lower() == wanted.strip().lower()), None)


def _field(names: Collection[str], wanted: str) -> str:
    if found := _find(names, wanted):
        return found
    raise RecordError(f'there is no "{wanted}" among {_listed(names)}')


def _listed(names: Collection[str]) -> str:
    return f"the fields {list(names)!r:.300}"
