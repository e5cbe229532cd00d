"""MEDLINE text, which PubMed calls its "PubMed" format and saves as .txt or .nbib."""

import re
from collections.abc import Iterator

from ...records import Record
from ...records.errors import RecordError
from ..common.citations import OTHER_LANGUAGE, Tagged, citation
from ..common.registry import Format
from ..common.source import Lines, Source
from .versions import superseded_flags

_FIELD = re.compile(r"([A-Z][A-Z0-9]{1,3}) *-(?: |$)(.*)")


def read(source: Source) -> Iterator[Record]:
    is_superseded = superseded_flags(source)
    for lines in source.blocks(lambda line: line.startswith("PMID-")):
        source.line, source.document = lines[0][0], None
        if not (lines[0][1].startswith("PMID-") and next(is_superseded)):
            yield from source.attempt(lines[0][0], _parse, lines)


def _parse(source: Source, lines: Lines) -> Record:
    if not lines[0][1].startswith("PMID-"):
        raise RecordError(f"a MEDLINE record starts with PMID-, not {lines[0][1]!r:.60}")
    source.document = lines[0][1].removeprefix("PMID-").strip()
    fields = Tagged()
    fields.add("PMID", source.document)
    for source.line, line in lines[1:]:
        if line[0].isspace():
            fields.run_on(line)
        elif match := _FIELD.match(line):
            fields.add(match[1], match[2])
        else:
            raise RecordError(f"expected a tag such as 'AB  - ' or an indent, not {line!r:.60}")
    others = zip(fields.get("OAB", ()), fields.get("OABL") or ["eng"], strict=False)
    english = next((text for text, language in others if language == "eng"), "")
    title, abstract = fields.first_of("TI", "BTI"), fields.first_of("AB") or english
    source.lost(OTHER_LANGUAGE, count=not abstract and "OAB" in fields)
    date, journal = fields.first_of("DP"), fields.first_of("JT")
    return citation(source.document, title, abstract, date=date, journal=journal)


FORMAT = Format(
    read=read,
    suffixes=(".nbib", ".medline", ".txt"),
    recognises=lambda source: source.opening.startswith("PMID-"),
)
