"""RIS, which reference managers and literature databases export."""

import re
from collections.abc import Iterator

from ..records import Record
from ..records.errors import RecordError
from .common.citations import Tagged, citation
from .common.registry import Format
from .common.source import Lines, Source

_FIELD = re.compile(r"([A-Z][A-Z0-9]) {1,2}-(?: |$)(.*)")
_START = re.compile(r"TY {1,2}- ")
# Some providers name themselves, or number the record, above it.
_OPENING = re.compile(rf"(.{{0,200}}\n+){{0,6}}{_START.pattern}")


def read(source: Source) -> Iterator[Record]:
    for lines in source.blocks(_START.match):
        if _START.match(lines[0][1]):
            yield from source.attempt(lines[0][0], _parse, lines)
        elif not _OPENING.match(source.opening):
            source.line = lines[0][0]
            raise RecordError(f"a RIS record starts with 'TY  - ', not {lines[0][1]!r:.60}")


def _parse(source: Source, lines: Lines) -> Record:
    fields = Tagged()
    for _, line in lines:
        if not (match := _FIELD.match(line)):
            fields.run_on(line)
        elif match[1] == "ER":
            break
        else:
            fields.add(match[1], match[2])
    database = fields.first_of("DB", "DP").lower()
    # Scopus has the PMID in C2, and PubMed's own exports have it as the accession number.
    pmid = fields.first_of("AN" if re.search("pubmed|medline|nlm", database) else "C2")
    pmid = pmid if pmid.isdecimal() and database else ""
    source.document = pmid or fields.first_of("DO", "AN", "ID") or None
    abstract = fields.first_of("AB", "N2")
    source.repaired("records without an abstract, read as their title", count=not abstract)
    return citation(
        source.document,
        fields.first_of("TI", "T1", "CT", "BT"),
        abstract,
        date=fields.first_of("PY", "Y1", "DA"),
        journal=fields.first_of("JF", "T2", "JO", "JA"),
        doi=fields.first_of("DO"),
    )


FORMAT = Format(
    read=read, suffixes=(".ris", ".txt"), recognises=lambda source: _OPENING.match(source.opening)
)
