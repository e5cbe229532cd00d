"""PubMed's "Abstract" text: wrapped paragraphs, told apart by their order and first words."""

import re
from collections.abc import Iterator

from ...records import Record
from ...records.errors import RecordError
from ..common.citations import OTHER_LANGUAGE, citation
from ..common.registry import Format
from ..common.source import Lines, Source, check_size

_NUMBER = re.compile(r"\d+[.:] +")
_DATE = re.compile(r"\. ((?:1[89]|20)\d\d)(?=[ ;.:])")
_PMID = re.compile(r"(?:^| )PMID: (\d+)\s*(\[.*\])?\s*$")
_NOTE = re.compile(
    r"\[Article in |Author information|Collaborators?:|Copyright|©|\(c\) |Published by |"
    r"(Comment (in|on)|Erratum (in|for)|Update (in|of)|Retraction (in|of)|Expression of concern "
    r"(in|for)|(Corrected and r|R)epublished (in|from)|Summary for patients in|Original report in|"
    r"Dataset (use reported|described) in)\b|Conflict of interest|In: |(DOI|PMCID): |"
    r"Plain Language Summary:|This article is protected by copyright|RETRACTED ARTICLE"
)


def read(source: Source) -> Iterator[Record]:
    paragraphs: Lines = []
    previous = size = 0
    for number, line in source.lines():
        check_size(size := size + len(line))
        # Notes such as a conflict of interest follow the PMID, before the next record.
        is_trailing = previous and not paragraphs and not _NUMBER.match(line)
        if paragraphs and number == previous + 1:
            paragraphs[-1] = (paragraphs[-1][0], f"{paragraphs[-1][1]} {line.strip()}")
        elif not is_trailing or (
            number > previous + 1 and _DATE.search(line) and not _NOTE.match(line)
        ):
            paragraphs.append((number, line.strip()))
        previous = number
        if line.startswith("PMID: ") and paragraphs:
            yield from source.attempt(paragraphs[0][0], _parse, [text for _, text in paragraphs])
            paragraphs, size = [], 0
    if len(paragraphs) > 1:
        source.line, source.document = paragraphs[0][0], None
        raise RecordError("the record does not end with a line such as 'PMID: 123'")


def _parse(source: Source, paragraphs: list[str]) -> Record:
    source.document = pmid[1] if (pmid := _PMID.search(paragraphs.pop())) else None
    if paragraphs:
        paragraphs[0] = (
            _NUMBER.sub("", paragraphs[0], 1) if _NUMBER.match(paragraphs[0]) else paragraphs[0]
        )
    # A chapter has its title first, and names its book further down.
    book = next((text for text in paragraphs if text.startswith("In: ")), "")
    texts = [text for text in paragraphs if not _NOTE.match(text)]
    reference = book or (texts.pop(0) if texts else "")
    if not texts:
        raise RecordError("expected a citation, a title and authors, with blank lines between them")
    title, abstract = texts[0], [text for text in texts[2:] if not text.startswith("Publisher: ")]
    source.lost(OTHER_LANGUAGE, count=len(texts[2:]) - len(abstract))
    date = _DATE.search(reference)
    journal = reference[: date.start()] if date else ""
    year = date[1] if date else reference
    return citation(source.document, title, " ".join(abstract), date=year, journal=journal)


def _is_export(source: Source) -> bool:
    first = " ".join(source.opening[:500].partition("\n\n")[0].split())
    return bool((_NUMBER.match(first) or _DATE.search(first)) and "\nPMID: " in source.opening)


FORMAT = Format(read=read, suffixes=(".txt",), recognises=_is_export)
