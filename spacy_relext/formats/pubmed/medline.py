"""MEDLINE text, which PubMed calls its "PubMed" format and saves as .txt or .nbib."""

import re
from collections.abc import Iterator

from ...records import Record
from ...records.errors import RecordError
from ..common.citations import citation
from ..common.registry import Format
from ..common.source import Lines, Source

_FIELD = re.compile(r"([A-Z][A-Z0-9]{1,3}) *-(?: |$)(.*)")


def read(source: Source) -> Iterator[Record]:
    for lines in source.blocks(lambda line: line.startswith("PMID-")):
        yield from source.attempt(lines[0][0], _parse, lines)


def _parse(source: Source, lines: Lines) -> Record:
    if not lines[0][1].startswith("PMID-"):
        raise RecordError(f"a MEDLINE record starts with PMID-, not {lines[0][1]!r:.60}")
    source.document = lines[0][1].removeprefix("PMID-").strip()
    fields: dict[str, list[str]] = {}
    current: list[str] = []
    for number, line in lines:
        source.line = number
        if line[0].isspace():
            current.append(line.strip())
        elif match := _FIELD.match(line):
            current = fields.setdefault(match[1], [])
            current.append(match[2].strip())
        else:
            raise RecordError(f"expected a tag such as 'AB  - ' or an indent, not {line!r:.60}")

    def first_of(*tags: str) -> str:
        return next((" ".join(fields[tag]).strip() for tag in tags if tag in fields), "")

    title, abstract = first_of("TI", "TT", "BTI"), first_of("AB", "OAB")
    return citation(source.document, title, abstract, date=first_of("DP"), journal=first_of("JT"))


FORMAT = Format(
    read=read,
    suffixes=(".nbib", ".medline", ".txt"),
    recognises=lambda source: source.opening.startswith("PMID-"),
)
