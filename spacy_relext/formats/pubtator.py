"""PubTator: a title, an abstract, mention lines, and relation lines between concept ids."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..records import Passage, Record, Relation
from ..records.errors import RecordError
from ..records.json_form import Json
from .common.builder import as_score
from .common.concepts import (
    COMPOSITE_NOTE,
    ConceptBuilder,
    mentions_with_ids,
    report_merged_entities,
    written_ids,
)
from .common.inputs import relationships_file
from .common.offsets import Quote, fit_count, in_code_points, locate
from .common.registry import Format
from .common.separate_rows import SeparateRows
from .common.source import Lines, Source
from .common.target import Target, written_label

Texts = list[tuple[str, str]]
Rows = list[tuple[int | None, list[str]]]

_TEXT_LINE = re.compile(r"([^|\t]+)\|([A-Za-z_]+)\|")
_OPENING = re.compile(r"(#.*\n+)*[^|\t\n]+\|[tT]\|")
_KINDS = {"t": "title", "a": "abstract"}
_NOVELTY = ("Novel", "No")
_BREAKS = str.maketrans("\t\n\r", "   ")

# The types of head and tail, for the labels whose names say them.
_ARGUMENT_TYPES = {
    "CID": ("Chemical", "Disease"),
    "chem_disease": ("Chemical", "Disease"),
    "chem_gene": ("Chemical", "Gene"),
    "gene_disease": ("Gene", "Disease"),
}


def read(source: Source) -> Iterator[Record]:
    path = source.options.relations_file or relationships_file(source.path)
    separate = (
        SeparateRows(_relation_rows(source, path)) if path and source.options.annotations else None
    )
    for block in source.blocks(_is_title):
        if lines := [line for line in block if line[1][0] != "#" or _has_columns(line[1])]:
            yield from source.attempt(lines[0][0], _parse, lines, separate)
    source.line = None
    for source.document, count in separate.unused() if separate else ():
        source.lost("relations in a separate file whose document is not here", count=count)


def _is_title(line: str) -> bool:
    bar = line.find("|")
    return bar > 0 and line[bar : bar + 3] in ("|t|", "|T|") and "\t" not in line[:bar]


def _has_columns(line: str) -> bool:
    """Tells a document whose id starts with # from a comment."""
    return "\t" in line or bool(_TEXT_LINE.match(line))


def _relation_rows(source: Source, path: Path) -> Iterator[list[str]]:
    with source.companion(path) as file:
        for _, line in file.lines():
            columns = [column.strip() for column in line.split("\t")]
            if line[0] == "#" or not any(columns):
                continue
            if len(columns) < 4:
                raise RecordError("a relation needs document, label and two ids between tabs")
            yield columns


def _parse(source: Source, lines: Lines, separate: SeparateRows | None) -> Record:
    texts, mentions, relations = _sort_lines(source, lines)
    quotes = [Quote(((int(row[1]), int(row[2])),), row[3]) for _, row in mentions]
    record = _text_record(source.document, texts)
    if texts[0][1].endswith(" "):
        # An editor may have added spaces that the offsets do not count.
        trimmed = _text_record(source.document, [(kind, text.rstrip()) for kind, text in texts])
        record = max(record, trimmed, key=lambda reading: fit_count(reading.text, quotes))
    relations += [(None, row) for row in separate.of(record.id or "")] if separate else []
    builder = ConceptBuilder(source, record, {id for _, row in relations for id in row[2:4]})
    quotes = in_code_points(source, record.text, quotes)
    for (source.line, row), quote in zip(mentions, quotes, strict=True):
        mention = locate(source, record.text, quote)
        ids = builder.ids(row[5]) if len(row) > 5 else ()
        builder.add_concepts(builder.entity_label(row[4]), mention, ids)
        if len(row) > 6 and (extra := " ".join(row[6:]).strip()):
            if "|" in extra and "|" in row[5]:
                source.repaired(COMPOSITE_NOTE, extra)
            else:
                source.lost("columns after a mention's id, such as its score", extra)
    for source.line, row in relations:
        _add_relation(builder, [column.strip() for column in row], is_separate=not source.line)
    return builder.finish()


def _sort_lines(source: Source, lines: Lines) -> tuple[Texts, Rows, Rows]:
    first = _TEXT_LINE.match(lines[0][1])
    if not first or first[2].lower() != "t":
        raise RecordError(f"a PubTator record starts with ID|t|title, not {lines[0][1]!r:.60}")
    id = source.document = first[1].strip()
    texts: Texts = []
    mentions: Rows = []
    relations: Rows = []
    for source.line, line in lines:
        row = line.split("\t")
        if "|" in row[0] and (match := _TEXT_LINE.match(line)):
            owner = match[1]
            texts.append((_KINDS.get(match[2].lower(), match[2]), line[match.end() :]))
        elif not source.options.annotations and "\t" in line:
            continue
        elif len(row) >= 5 and _is_offset(row[1]) and _is_offset(row[2]):
            owner = row[0]
            mentions.append((source.line, row))
        elif len(row) == 6 and _is_offset(row[3]) and _is_offset(row[4]) and row[1][1:].isdigit():
            # The FBK dialect: document, T1, type, start, end, text.
            owner = row[0]
            mentions.append((source.line, [row[0], row[3], row[4], row[5], row[2]]))
        elif _is_relation(row):
            owner = row[0]
            relations.append((source.line, row))
        else:
            raise RecordError(
                "expected a mention (id, start, end, text, type) or a relation (id, label, two "
                f"concept ids) with tabs between the columns, not {line!r:.80}"
            )
        if owner != id and owner.strip() != id:
            raise RecordError(f"the line is of document {owner:.40}, which has no title line here")
    return texts, mentions, relations


def _is_offset(column: str) -> bool:
    return len(column) < 16 and column.strip().removeprefix("-").isdecimal()


def _is_relation(row: list[str]) -> bool:
    if len(row) < 4 or _is_offset(row[1]) or not (row[2].strip() and row[3].strip()):
        return False
    # A mention whose start is damaged would pass, but for the type and id after its text.
    words = [word for word in map(str.strip, row[4:6]) if word and word not in _NOVELTY]
    return len(words) < 2 or not _is_offset(row[2]) or as_score(words[0]) is not None


def _text_record(id: str | None, texts: Texts) -> Record:
    # An empty title still counts its separator, so only empty parts at the end are dropped.
    while len(texts) > 1 and not texts[-1][1]:
        texts.pop()
    record = Record(" ".join(text for _, text in texts), id)
    start = 0
    for kind, text in texts:
        if text:
            record.passages.append(Passage(start, start + len(text), kind))
        start += len(text) + 1
    return record


def _add_relation(builder: ConceptBuilder, row: list[str], *, is_separate: bool) -> None:
    _, label, head, tail, *rest = row
    head_type, tail_type = _ARGUMENT_TYPES.get(label.partition(":")[0], (None, None))
    if head_type and tail_type:
        first, second = builder.labels_of(head), builder.labels_of(tail)
        forward = (head_type in first) + (tail_type in second)
        backward = (head_type in second) + (tail_type in first)
        # ChemDisGene's files name the object first.
        if backward > forward or (backward == forward and is_separate and label != "CID"):
            head, tail = tail, head
    arguments = builder.argument(head, head_type), builder.argument(tail, tail_type)
    score = None
    meta: Json = {}
    for column in filter(None, rest):
        if column in _NOVELTY:
            meta["novel"] = column
        elif score is not None or (score := as_score(column)) is None:
            meta.setdefault("columns", []).append(column)
    builder.relate(*arguments, label, score=score, meta=meta)


def write(records: Iterable[Record], target: Target) -> None:
    with target.text() as file:
        for record in records:
            file.write("\n".join(_lines(record, target)) + "\n\n")


def _lines(record: Record, target: Target) -> Iterator[str]:
    _report_losses(record, target)
    id = re.sub(r"[|\t\r\n]", "_", target.document or "")
    text = record.text.translate(_BREAKS)
    target.repaired("ids with | or tabs, written with _", count=id != target.document)
    target.repaired("texts with line breaks or tabs, written as spaces", count=text != record.text)
    split = _title_end(record)
    yield f"{id}|t|{text[:split]}"
    yield f"{id}|a|{text[split + 1 :]}"
    ids = written_ids(record)
    for mention, label, concept, _ in mentions_with_ids(record, ids):
        quoted = text[mention.start : mention.end]
        yield _row(id, mention.start, mention.end, quoted, label, concept)
    for relation in record.relations or ():
        label = written_label(relation)
        if _is_offset(label):
            raise RecordError(f"PubTator cannot hold the relation label {label}: it is a number")
        yield _row(id, label, ids[relation.head], ids[relation.tail], *_extra_columns(relation))


def _title_end(record: Record) -> int:
    """The one character between title and abstract is not written, so it must be a space."""
    if len(record.passages) > 1 or (record.passages and record.passages[0].start == 1):
        first = record.passages[0]
        end = 0 if first.start == 1 else first.end
        if record.text[end : end + 1].isspace() and end + 1 < len(record.text):
            return end
    return len(record.text)


def _extra_columns(relation: Relation) -> list[object]:
    columns = relation.meta.get("columns")
    known = [value for value in (relation.meta.get("novel"), relation.score) if value is not None]
    return known + (columns if isinstance(columns, list) else [])


def _row(*columns: object) -> str:
    return "\t".join(str(column).translate(_BREAKS) for column in columns)


def _report_losses(record: Record, target: Target) -> None:
    target.cannot_hold(record, "evidence symmetry gaps partial unannotated meta entity_meta")
    entities = record.entities or ()
    report_merged_entities(record, target)
    extra = sum(bool(r.meta.keys() - {"novel", "columns"}) for r in record.relations or ())
    target.lost("meta of relations, which the format cannot hold", count=extra)
    target.lost("passages after the abstract, joined to it", count=len(record.passages[2:]))
    target.lost("labels of entities without mentions", count=sum(not e.mentions for e in entities))


FORMAT = Format(
    read=read,
    write=write,
    suffixes=(".pubtator", ".txt"),
    recognises=lambda source: _OPENING.match(source.opening),
    output_endings=(".pubtator", ".pubtator.txt"),
)
