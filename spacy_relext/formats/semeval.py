"""SemEval-2010 task 8: a sentence with <e1> and <e2> tags, then its label and a comment."""

import re
from collections.abc import Iterator

from ..records import Entity, Mention, Record, Relation
from ..records.errors import RecordError
from .common.builder import GENERIC_ENTITY
from .common.registry import Format
from .common.source import Lines, Source

_SENTENCE = re.compile(r"\s*(\d+)\s+(.*\S)\s*")
_OPENING = re.compile(r"\d+\s+[^\t\n]*<e1>[^\t\n]*\t*(\n|\Z)")
_TAG = re.compile(r"<(/?e[12])>")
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
    text, *rest = _TAG.split(tagged)
    if sorted(rest[::2]) != ["/e1", "/e2", "e1", "e2"]:
        raise RecordError("the sentence needs one <e1>...</e1> and one <e2>...</e2>")
    offsets = {}
    for tag, following in zip(rest[::2], rest[1::2], strict=True):
        offsets[tag] = len(text)
        text += following
    entities = []
    for name in ("e1", "e2"):
        inside = text[offsets[name] : offsets[f"/{name}"]]
        if not inside.strip():
            raise RecordError(f"<{name}> encloses no text")
        start = offsets[name] + len(inside) - len(inside.lstrip())
        entities.append(Entity(GENERIC_ENTITY, [Mention(start, start + len(inside.strip()))]))
    return Record(text, id, entities)


FORMAT = Format(
    read=read, suffixes=(".txt",), recognises=lambda source: _OPENING.match(source.opening)
)
