"""Data with one pair of entities to a row. The rows that share a text become one record."""

import re
from collections.abc import Iterable, Iterator

from ...records import Entity, Mention, Record, Relation
from ...records.errors import RecordError
from ...records.json_form import Json
from .builder import GENERIC_RELATION
from .source import Source

MARK = re.compile(r"(?i)[<\[](/?e[12])[>\]]")
# SemEval's labels say which way the arrow runs.
_DIRECTED = re.compile(r"(?i)(.+?)\s*\(\s*(e[12])\s*,\s*e[12]\s*\)")
YES = {"true", "yes", "y", "1", "1.0", "positive", "pos"}
NO = {"false", "no", "n", "0", "0.0", "-1", "negative", "neg"}


class PairRow(Record):
    """A record that is still to be merged with the others of its text."""

    def relate(self, head: Entity, tail: Entity, label: str | None, meta: Json) -> PairRow:
        """Without a label, nothing is known of the pair."""
        self.entities, first = [head, tail], 0
        if label and (match := _DIRECTED.fullmatch(label)):
            label, first = match[1], int(match[2].lower() == "e2")
        if label:
            self.relations = [Relation(first, 1 - first, label, meta=meta)]
        return self


def unmarked(marked: str) -> tuple[str, list[Mention]]:
    """Give a text without its <e1> and <e2> marks, and the two mentions that they enclose."""
    text, *rest = MARK.split(marked)
    if sorted(mark.lower() for mark in rest[::2]) != ["/e1", "/e2", "e1", "e2"]:
        raise RecordError("the sentence needs one <e1>...</e1> and one <e2>...</e2>")
    offsets = {}
    for mark, following in zip(rest[::2], rest[1::2], strict=True):
        offsets[mark.lower()] = len(text)
        text += following
    mentions = []
    for name in ("e1", "e2"):
        inside = text[offsets[name] : offsets[f"/{name}"]]
        if not inside.strip():
            raise RecordError(f"<{name}> encloses no text")
        start = offsets[name] + len(inside) - len(inside.lstrip())
        mentions.append(Mention(start, start + len(inside.strip())))
    return text, mentions


def merged(source: Source, records: Iterable[Record]) -> Iterator[Record]:
    """Hold a file's pair rows until it ends. Other records pass straight through."""
    by_text: dict[str, list[tuple[int | None, Record]]] = {}
    for record in records:
        if isinstance(record, PairRow):
            by_text.setdefault(record.text, []).append((source.line, record))
        else:
            yield record
    relations = [r for rows in by_text.values() for _, row in rows for r in row.relations or ()]
    # Among the classes 0 to 5, nothing says that 0 means no.
    is_binary = {str(relation.label).lower() for relation in relations} <= YES | NO
    for relation in relations:
        answer = str(relation.label).lower()
        if is_binary or answer == "false":
            relation.label = GENERIC_RELATION if answer in YES else None
    for rows in by_text.values():
        source.line, source.document = rows[0][0], rows[0][1].id
        source.repaired("rows with the text of an earlier row, merged", count=len(rows) - 1)
        yield _joined([row for _, row in rows])


def _joined(rows: list[Record]) -> Record:
    entities: list[Entity] = []
    relations: list[Relation] = []
    known: dict[object, int] = {}
    for row in rows:
        indices = []
        for entity in row.entities or ():
            key = (entity.label, entity.id, tuple(entity.mentions) or id(entity))
            indices.append(known.setdefault(key, len(entities)))
            if indices[-1] == len(entities):
                entities.append(entity)
        for relation in row.relations or ():
            relation.head, relation.tail = indices[relation.head], indices[relation.tail]
            relations.append(relation)
    first, partial = rows[0], ("entities", "relations") if entities else ()
    return Record(
        first.text,
        first.id,
        entities or None,
        relations or None,
        first.passages,
        partial,
        first.meta,
    )
