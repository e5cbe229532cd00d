"""Results as a table: one row for each relation."""

import zlib
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any

from spacy.tokens import Doc

from ..doc.storage import to_record
from ..formats.common.fields import year_in
from ..formats.common.json_values import to_json
from ..records import Entity, Offsets, Passage, Record
from ..text.excerpts import focus_of, name_of, sentence_edges, surroundings

Row = dict[str, Any]

COLUMNS: dict[str, type] = {
    "document": str,
    "head": str,
    "head_type": str,
    "head_id": str,
    "label": str,
    "tail": str,
    "tail_type": str,
    "tail_id": str,
    "score": float,
    "evidence": str,
    "bridge": str,
    "head_mention": str,
    "head_start": int,
    "head_end": int,
    "tail_mention": str,
    "tail_start": int,
    "tail_end": int,
    "symmetric": bool,
    "section": str,
    "year": int,
    "meta": str,
    "file": str,
    "checksum": int,
}

# The key of `Record.meta` under which results from several files say which one they came from.
INPUT_FILE = "input_file"

# Characters of evidence kept on each side of a mention: a note may have no sentence breaks.
_REACH = 500


def relation_rows(documents: Iterable[Doc | Record] | Doc | Record) -> Iterator[Row]:
    """Yield a dict with the keys of `COLUMNS` for each relation; `pandas.DataFrame` takes them.

    A document without an id is named by its place among the documents: "#1", "#2" and so on.
    """
    if isinstance(documents, Doc | Record):
        documents = [documents]
    for number, document in enumerate(documents, 1):
        record = to_record(document) if isinstance(document, Doc) else document
        yield from record_rows(record, number)


def record_rows(record: Record, number: int, file: str = "") -> Iterator[Row]:
    """Yield the rows of a record, which is the one with this number in its file."""
    relations, entities, text = record.positive_relations(), record.entities or [], record.text
    if not relations:
        return
    edges, passages = sentence_edges(text), sorted(record.passages, key=attrgetter("start"))
    year = year_in(str(record.meta.get("year")))
    checksum = None if is_citation(record) else zlib.crc32(text.encode(errors="replace"))
    for relation in relations:
        head, tail = entities[relation.head], entities[relation.tail]
        focus = focus_of(record, relation)
        head_at, tail_at = (focus.head, focus.tail) if focus else (_first(head), _first(tail))
        mentions = [at for at in (head_at, tail_at) if at]
        yield {
            "document": record.id or f"{file}#{number}",
            "head": _one_line(name_of(record, head)),
            "head_type": head.label,
            "head_id": head.id,
            "label": relation.label,
            "tail": _one_line(name_of(record, tail)),
            "tail_type": tail.label,
            "tail_id": tail.id,
            "score": relation.score,
            "evidence": _quote(text, surroundings(text, edges, mentions, _REACH), " … "),
            "bridge": _quote(text, focus.bridge if focus else ()),
            **_mention_cells("head", text, head_at),
            **_mention_cells("tail", text, tail_at),
            "symmetric": relation.symmetric,
            "section": _section(passages, mentions),
            "year": int(year) if year else None,
            "meta": to_json(relation.meta) if relation.meta else None,
            "file": str(record.meta.get(INPUT_FILE, file)) or None,
            "checksum": checksum,
        }


def is_citation(record: Record) -> bool:
    """A PubMed citation stays one document when it is revised. A shorter id is a row's number."""
    id = record.id or ""
    return id.isdecimal() and len(id) > 4 and bool(record.passages) and "journal" in record.meta


def _section(passages: list[Passage], mentions: list[Offsets]) -> str | None:
    kinds = []
    for start, _ in sorted(mentions):
        after = bisect(passages, start, key=attrgetter("start"))
        if after and start < passages[after - 1].end:
            kinds.append(passages[after - 1].kind)
    return "; ".join(dict.fromkeys(kinds)) or None


def _first(entity: Entity) -> Offsets | None:
    return min(((mention.start, mention.end) for mention in entity.mentions), default=None)


def _mention_cells(role: str, text: str, offsets: Offsets | None) -> Row:
    mention, start, end = (_quote(text, [offsets]), *offsets) if offsets else (None, None, None)
    return {f"{role}_mention": mention, f"{role}_start": start, f"{role}_end": end}


def _quote(text: str, pieces: Sequence[Offsets], gap: str = " ") -> str | None:
    return gap.join(_one_line(text[start:end]) for start, end in pieces) if pieces else None


def _one_line(text: str) -> str:
    return " ".join(text.split())
