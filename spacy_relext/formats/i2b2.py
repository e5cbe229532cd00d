"""i2b2 2010: a report's .txt, its concepts in .con, and its relations in .rel."""

import re
from collections.abc import Iterator

from ..records import Mention, Offsets, Record
from ..records.errors import RecordError
from .common.builder import Builder
from .common.inputs import i2b2_sibling
from .common.offsets import Quote, locate
from .common.registry import Format, one_document
from .common.source import Source, plain_name

# The quoted text, then the line and token of the first and of the last word.
_CONCEPT = r'c="(.*?)"\s+(\d{1,9}):(\d{1,9})\s+(\d{1,9}):(\d{1,9})'
_CON_LINE = re.compile(rf'{_CONCEPT}\s*\|\|\s*t="([^"]*)"(?:\|\|.*)?')
_REL_LINE = re.compile(rf'{_CONCEPT}\s*\|\|\s*r="([^"]*)"\s*\|\|\s*{_CONCEPT}')

# Where spaces are doubled, some files count the empty token between them.
_TOKEN_RULES = (re.compile(r"\S+"), re.compile(r"(?<![^ ])[^ ]*"))


def _parse(source: Source) -> Record:
    source.document = plain_name(source.path).stem
    text_path = i2b2_sibling(source.path, ".txt")
    if text_path is None:
        raise RecordError(f"there is no {source.document}.txt beside it or in ../txt")
    with source.companion(text_path) as file:
        builder = Builder(source, Record(file.read(), source.document))
    if not source.options.annotations:
        return builder.record
    report = _Report(builder.record.text)
    known: dict[tuple[int, ...], int] = {}

    def entity(file: Source, fields: tuple[str, ...], label: str | None) -> int:
        position = tuple(map(int, fields[1:]))
        if position in known:
            if label and label != builder.entities[known[position]].label:
                file.lost("second labels on one concept", label)
        else:
            mention = report.mention(file, fields[0], position)
            known[position] = builder.add_entity(builder.entity_label(label), mention)
        return known[position]

    for fields in _matches(source, _CON_LINE, 'c="aspirin" 1:0 1:0||t="treatment"'):
        entity(source, fields[:5], fields[5])
    relations_path = i2b2_sibling(source.path, ".rel")
    if relations_path:
        with source.companion(relations_path) as file:
            for fields in _matches(file, _REL_LINE, 'c="a" 1:0 1:0||r="TrAP"||c="b" 1:3 1:4'):
                head, tail = entity(file, fields[:5], None), entity(file, fields[6:], None)
                builder.relate(head, tail, fields[5])
    record = builder.finish()
    record.relations = record.relations if relations_path else None
    return record


def _matches(file: Source, pattern: re.Pattern[str], example: str) -> Iterator[tuple[str, ...]]:
    for _, line in file.lines():
        match = pattern.fullmatch(line.strip())
        if not match:
            raise RecordError(f"expected a line like {example}, not {line!r:.80}")
        yield match.groups()


class _Report:
    """Turns line:token positions into mentions. Lines count from 1 and tokens from 0."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lines = [match.span() for match in re.finditer(r"(?m)^.*$", text)]

    def mention(self, file: Source, quoted: str, position: tuple[int, ...]) -> Mention | None:
        readings = []
        for rule in _TOKEN_RULES:
            first, last = self._token(rule, *position[:2]), self._token(rule, *position[2:])
            if first and last:
                readings.append((first[0], last[1]))
        for start, end in readings:
            if start < end and self.text[start:end].lower().split() == quoted.lower().split():
                return Mention(start, end)
        if not readings:
            file.lost("mentions outside the text", "{}:{} {}:{} {!r}".format(*position, quoted))
            return None
        return locate(file, self.text, Quote((readings[0],), quoted))

    def _token(self, rule: re.Pattern[str], line: int, index: int) -> Offsets | None:
        if not 1 <= line <= len(self.lines):
            return None
        start, end = self.lines[line - 1]
        tokens = [match.span() for match in rule.finditer(self.text[start:end])]
        return (start + tokens[index][0], start + tokens[index][1]) if index < len(tokens) else None


FORMAT = Format(read=one_document(_parse), suffixes=(".con",))
