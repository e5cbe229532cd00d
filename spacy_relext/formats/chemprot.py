"""ChemProt and DrugProt: three tables without headers, of abstracts, entities and relations."""

from collections.abc import Iterator

from ..records import Record
from ..records.errors import RecordError
from .common.fields import join_passages
from .common.inputs import chemprot_sibling
from .common.json_values import checked, identifier
from .common.registry import Format
from .common.separate_rows import SeparateRows
from .common.shapes import Link, Span, from_spans, stretch
from .common.source import Source
from .common.tables import Table

_COLUMNS = {
    "entities": (6, "a document, an id, a type, a start, an end and a text"),
    "relations": (4, "a document, a label, Arg1 and Arg2"),
}
# ChemProt's group for a relation that the text denies.
_DENIED = "CPR:10"


def read(source: Source) -> Iterator[Record]:
    tables = {kind: _table(source, kind) for kind in _COLUMNS}
    for number, cells in Table(source):
        yield from source.attempt(number, _parse, cells, tables["entities"], tables["relations"])
    source.line = None
    for kind, table in tables.items():
        for source.document, count in table.unused() if table else ():
            source.lost(f"{kind} in a separate file whose document is not here", count=count)


def _table(source: Source, kind: str) -> SeparateRows | None:
    path = chemprot_sibling(source.path, kind) if source.options.annotations else None
    if path is None:
        return None
    width, columns = _COLUMNS[kind]

    def rows(file: Source) -> Iterator[list[str]]:
        for _, cells in Table(file):
            if len(row := [cell.strip() for cell in cells if cell.strip()]) < width:
                raise RecordError(f"expected {columns} between tabs, not {cells!r:.80}")
            yield [identifier(row[0]) or "", *row[1:]]

    with source.companion(path) as file:
        return SeparateRows(rows(file))


def _parse(
    source: Source, cells: list[str], entities: SeparateRows | None, relations: SeparateRows | None
) -> Record:
    id = source.document = identifier(cells[0].strip()) or ""
    if not any(cells[1:]) or any(map(str.strip, cells[3:])):
        raise RecordError(f"expected an id, a title and an abstract, not {cells!r:.80}")
    text, passages = join_passages(list(zip(("title", "abstract"), cells[1:], strict=False)))
    record = Record(text, id, passages=passages)
    if entities is None:
        return record
    spans = [
        Span(key, label, stretch(checked(start, int, "a start"), checked(end, int, "an end"), name))
        for _, key, label, start, end, name, *_ in entities.of(id)
    ]
    from_spans(source, record, spans, map(_link, relations.of(id)) if relations else None)
    for relation in record.relations or ():
        relation.label = None if relation.label == _DENIED else relation.label
    return record


def _link(row: list[str]) -> Link:
    """Between its group and the arguments, ChemProt has a flag and a finer label."""
    _, label, *details, head, tail = row
    meta = dict(zip(("evaluated", "type"), details, strict=False))
    return Link(head.removeprefix("Arg1:"), tail.removeprefix("Arg2:"), label, meta)


def _is_abstracts(source: Source) -> object:
    """A set without annotations has only its name, and a PMID where a header would be."""
    has_no_header = source.opening.lstrip('"')[:1].isdecimal()
    is_set = has_no_header or chemprot_sibling(source.path, "entities")
    return is_set and chemprot_sibling(source.path, "abstracts")


FORMAT = Format(read=read, suffixes=(".tsv",), recognises=_is_abstracts)
