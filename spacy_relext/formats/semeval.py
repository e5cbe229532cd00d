"""SemEval-2010 task 8: a sentence with <e1> and <e2> tags, then its label and a comment."""

import re
from collections.abc import Iterator

from ..records import Entity, Record, Relation
from ..records.errors import RecordError
from .common.builder import GENERIC_ENTITY
from .common.pair_rows import unmarked
from .common.registry import Format
from .common.source import Lines, Source

_SENTENCE = re.compile(r"\s*(\d+)\s+(.*\S)\s*")
_OPENING = re.compile(r"\d+\s+[^\t\n]*<e1>[^\t\n]*\t*(\n|\Z)")
_LABEL = re.compile(r"([^\s()]+)\s*(?:\(\s*(e1\s*,\s*e2|e2\s*,\s*e1)\s*\))?", re.IGNORECASE)


def read(source: Source) -> Iterator[Record]:
    for lines in source.blocks(_SENTENCE.fullmatch):
        yield from source.attempt(lines[0][0], _parse, lines)


def _parse(source: Source, lines: Lines) -> Record:
    (_, first), *rest = lines
    match = _SENTENCE.fullmatch(first)
    if not match:
        raise RecordError(f"a record starts with a number and a sentence, not {first!r:.60}")
    source.document = match[1]
    record = _sentence(match[2], match[1])
    for number, raw in rest if source.options.annotations else ():
        source.line, line = number, raw.strip()
        if line.lower().startswith("comment:"):
            if comment := line.partition(":")[2].strip():
                record.meta["comment"] = comment
        elif record.relations is None and (label := _LABEL.fullmatch(line)):
            head = 1 if (label[2] or "").lower().startswith("e2") else 0
            record.relations = [Relation(head, 1 - head, label[1])]
        else:
            raise RecordError(f"expected one label like Cause-Effect(e1,e2), not {line!r:.60}")
    return record


def _sentence(tagged: str, id: str) -> Record:
    if tagged[0] == tagged[-1] == '"':
        tagged = tagged[1:-1]
    text, mentions = unmarked(tagged)
    return Record(text, id, [Entity(GENERIC_ENTITY, [mention]) for mention in mentions])


FORMAT = Format(
    read=read, suffixes=(".txt",), recognises=lambda source: _OPENING.match(source.opening)
)
