"""brat standoff: a .txt and an .ann for each document. BioNLP's .a1 and .a2 read the same way."""

import re
from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

from ...records import Mention, Offsets, Record, Relation
from ...records.errors import RecordError
from ...records.json_form import Json
from ..common.builder import Builder
from ..common.inputs import sibling
from ..common.offsets import Quote, fit_count, in_code_points
from ..common.source import Source, plain_name, suffix
from .conf import NO_RESOURCE, read_configuration

MAX_EQUIVALENTS = 1_000

_SPAN = re.compile(r"(.*?)\s+(\d{1,15} +\d{1,15}(?: *; *\d{1,15} +\d{1,15})*)")
_SPAN_AND_TEXT = re.compile(rf"{_SPAN.pattern}(?: (.*))?")
_LINE = re.compile(r"\s*(\*|[TREAMN#]\S*)\s+([^\t]*)\t?(.*)")


class _Line(NamedTuple):
    number: int | None
    id: str
    body: str
    tail: str


def read_document(source: Source) -> Record:
    source.document = plain_name(source.path).stem
    if suffix(source.path) == ".txt":
        raise RecordError(f"there is no {source.document}.ann beside it")
    if not source.options.annotations:
        return Record(_text(source, [])[0], source.document)
    lines = _lines(source)
    if suffix(source.path) == ".a1" and (second := sibling(source.path, ".a2")):
        with source.companion(second) as file:
            lines += [line._replace(number=None) for line in _lines(file)]
    spans = [(line, *_span(source, line)) for line in lines if line.id[0] == "T"]
    source.line = None
    text, quotes = _text(source, [quote for _, _, quote in spans])
    document = _Document(source, Record(text, source.document))
    for (line, label, _), quote in zip(spans, quotes, strict=True):
        source.line = line.number
        document.add_span(line.id, label, quote)
    # A line may name ids that are defined further down, so each kind has its own pass.
    for kinds, add in document.passes():
        for line in lines:
            if line.id[0] in kinds:
                source.line = line.number
                add(line)
    return document.finish()


def _lines(file: Source) -> list[_Line]:
    lines: list[_Line] = []
    previous = 0
    for number, raw in file.lines():
        match = _LINE.fullmatch(raw)
        if match and ("\t" in raw or re.fullmatch(r"\*|.\d+", match[1])):
            lines.append(_Line(number, match[1], match[2].strip(), match[3]))
        elif lines and lines[-1].id[0] in "T#" and "\t" not in raw:
            # Scripts write a mention's or a note's line breaks as they are.
            lines[-1] = lines[-1]._replace(tail=lines[-1].tail + "\n" * (number - previous) + raw)
        else:
            raise RecordError(
                f"expected an id such as T1, a tab and an annotation, not {raw!r:.60}"
            )
        previous = number
    return lines


def _span(source: Source, line: _Line) -> tuple[str, Quote]:
    source.line = line.number
    match = _SPAN.fullmatch(line.body) or _SPAN_AND_TEXT.fullmatch(line.body)
    if not match:
        match = _SPAN_AND_TEXT.fullmatch(f"{line.body}\t{line.tail}".replace("\t", " "))
    if not match:
        raise RecordError(f"{line.id} needs a type, a start and an end, not {line.body!r:.60}")
    numbers = [int(number) for number in re.findall(r"\d+", match[2])]
    quoted = line.tail if match.re is _SPAN else match[3]
    return match[1], Quote(tuple(zip(numbers[::2], numbers[1::2], strict=True)), quoted or None)


def _text(source: Source, quotes: list[Quote]) -> tuple[str, list[Quote]]:
    """Read the text with the line ends, and the start, from which the offsets were counted."""
    path = sibling(source.path, ".txt")
    if path is None:
        raise RecordError(f"there is no {source.document}.txt beside it")
    with source.companion(path) as file:
        raw = file.read(newline="")
        has_mark = file.head.startswith(b"\xef\xbb\xbf")
    plain = raw.replace("\r\n", "\n").replace("\r", "\n")
    # brat counts a carriage return, so it decides where no quoted text can.
    texts = (plain, raw) if all(quote.text for quote in quotes) else (raw, plain)
    readings = [(text, quotes) for text in texts]
    if has_mark:
        after_mark = [quote.moved(lambda offset: max(offset - 1, 0)) for quote in quotes]
        readings += [(text, after_mark) for text in texts]
    text, quotes = max(readings, key=lambda reading: fit_count(*reading))
    return text, in_code_points(source, text, quotes)


class _Document(Builder):
    """Resolves brat's ids. An event's id stands for its trigger."""

    def __init__(self, source: Source, record: Record) -> None:
        super().__init__(source, record)
        self.symmetric, self.names = read_configuration(source)
        self.indices: dict[str, int] = {}
        self.links: dict[str, Relation] = {}

    def passes(self) -> list[tuple[str, Callable[[_Line], None]]]:
        return [
            ("E", self.add_trigger),
            ("R", self.add_relation),
            ("E", self.add_event),
            ("*", self.add_equivalence),
            ("AM", self.add_attribute),
            ("N", self.add_normalization),
            ("#", self.add_note),
        ]

    def add_span(self, id: str, label: str, quote: Quote) -> None:
        if id in self.indices:
            raise RecordError(f"{id} is defined twice")
        self.indices[id] = self.add_mention(self.names.get(label, label), quote)
        mentions = self.entities[-1].mentions
        mentions[:] = [_joined_over_lines(self.record.text, mention) for mention in mentions]

    def add_trigger(self, line: _Line) -> None:
        trigger = _roles(line, line.body.split()[:1] or [""])[0][1]
        if trigger in self.indices:
            self.indices[line.id] = self.indices[trigger]

    def add_relation(self, line: _Line) -> None:
        words = f"{line.body} {line.tail if ':' not in line.body else ''}".split()
        if len(words) < 3:
            raise RecordError(f"{line.id} needs a type and two arguments, not {line.body!r:.60}")
        roles = _roles(line, words[-2:])
        if [role.lower() for role, _ in roles] == ["arg2", "arg1"]:
            roles.reverse()
        self._link(line, " ".join(words[:-2]), roles[0][1], roles[1][1])

    def add_event(self, line: _Line) -> None:
        (label, _), *roles = _roles(line, line.body.split())
        if len(roles) == 2:
            head, tail = sorted(roles, key=lambda role: (role[0].lower(), role[1]))
            self._link(line, label, head[1], tail[1])
        elif roles:
            self.cursor.lost("events with one argument or more than two", line.id)

    def add_equivalence(self, line: _Line) -> None:
        label, *members = line.body.split() or [""]
        if len(members) > MAX_EQUIVALENTS:
            raise RecordError(f"an equivalence is over the limit of {MAX_EQUIVALENTS:,} members")
        for head, tail in combinations(dict.fromkeys(members), 2):
            if relation := self._link(line, label, head, tail):
                relation.symmetric = True

    def add_attribute(self, line: _Line) -> None:
        words = line.body.split()
        known = (i for i, word in enumerate(words) if word in self.indices or word in self.links)
        if at := next(filter(None, known), None):
            name, value = (
                self.names.get(w, w) for w in map(" ".join, (words[:at], words[at + 1 :]))
            )
            self._meta(words[at]).setdefault("attributes", {})[name] = value or True
        else:
            self._lose_orphan(line)

    def add_normalization(self, line: _Line) -> None:
        words = line.body.split(maxsplit=2)
        if len(words) < 3 or words[1] not in self.indices:
            return self._lose_orphan(line)
        entity, id = self.entities[self.indices[words[1]]], words[2].removeprefix(NO_RESOURCE)
        if entity.id is None:
            entity.id = id
        else:
            entity.meta.setdefault("other_ids", []).append(id)
        return None

    def add_note(self, line: _Line) -> None:
        owner = line.body.rpartition(" ")[2]
        if owner in self.indices or owner in self.links:
            self._meta(owner).setdefault("notes", []).append(line.tail)
        else:
            self._lose_orphan(line)

    def _link(self, line: _Line, label: str, head: str, tail: str) -> Relation | None:
        if head not in self.indices or tail not in self.indices:
            self.cursor.lost("relations whose argument is not defined", f"{line.id} {line.body}")
            return None
        arguments = self.indices[head], self.indices[tail]
        name = self.names.get(label, label)
        self.links[line.id] = self.relate(*arguments, name, symmetric=label in self.symmetric)
        return self.links[line.id]

    def _meta(self, id: str) -> Json:
        return self.links[id].meta if id in self.links else self.entities[self.indices[id]].meta

    def _lose_orphan(self, line: _Line) -> None:
        self.cursor.lost("attributes, ids and notes of nothing defined", f"{line.id} {line.body}")


def _roles(line: _Line, words: list[str]) -> list[tuple[str, str]]:
    if not all(":" in word for word in words):
        raise RecordError(f"{line.id} needs arguments like Arg1:T1, not {line.body!r:.60}")
    return [(role, id) for role, _, id in (word.rpartition(":") for word in words)]


def _joined_over_lines(text: str, mention: Mention) -> Mention:
    """brat cuts a mention at each line break, which is not a gap."""
    pieces: list[Offsets] = []
    for start, end in mention.fragments:
        if pieces and set(text[pieces[-1][1] : start]) in ({"\n"}, {"\r", "\n"}):
            pieces[-1] = (pieces[-1][0], end)
        else:
            pieces.append((start, end))
    return Mention(mention.start, mention.end, tuple(pieces) if len(pieces) > 1 else ())
