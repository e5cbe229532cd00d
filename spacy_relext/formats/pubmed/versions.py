"""Find the citations that a later version replaces, or that an update file deletes."""

import re
from array import array
from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from pathlib import Path

import numpy

from ..common.source import Source, suffix

# For each file that has any, a bit for each of its citations: set if it is not to be read.
Superseded = dict[str, bytes]
# The PMID, its version, the date of its revision, and whether the entry deletes it.
Entry = tuple[int, int, int, bool]

_SUFFIXES = ("", ".xml", ".nbib", ".medline", ".txt")
_XML = re.compile(
    rb"<(?:(PubmedArticle|PubmedBookArticle|DeleteCitation|DeleteDocument)[\s>]"
    rb"|PMID(?:\s+Version=.(\d{1,2}).)?\s*>\s*(\d{1,12})\s*<"
    rb"|DateRevised>\s*<Year>(\d{4})</Year>\s*<Month>(\d\d)</Month>\s*<Day>(\d\d)<)"
)


def superseded_citations(files: Iterable[Path]) -> Superseded:
    """Scan the PubMed files among these. Pass the result to `read_records` as `superseded`.

    Reading does this by itself. It is for a caller who reads the files in several calls.
    """
    keys, dates, deletes = array("q"), array("i"), array("b")
    starts: dict[str, tuple[int, int]] = {}
    latest = 0
    for path in files:
        start = len(keys)
        for pmid, version, date, is_deletion in _entries(path):
            # A deletion has no date of its own, and is as new as anything before it.
            latest = max(latest, date)
            keys.append(pmid * 100 + version)
            dates.append(latest if is_deletion or not date else date)
            deletes.append(is_deletion)
        if len(keys) > start:
            starts[str(path.absolute())] = start, len(keys)
    if not keys:
        return {}
    key, is_citation = numpy.asarray(keys), numpy.asarray(deletes) == 0
    order = numpy.lexsort((numpy.asarray(dates), key))
    standing = order[numpy.diff(key[order], append=-1) != 0]
    standing = standing[is_citation[standing]]
    stale = key >= 100
    stale[standing[numpy.diff(key[standing] // 100, append=-1) != 0]] = False
    flags = {name: stale[a:b][is_citation[a:b]] for name, (a, b) in starts.items()}
    return {name: numpy.packbits(bits).tobytes() for name, bits in flags.items() if bits.any()}


def superseded_flags(source: Source) -> Iterator[bool]:
    """Say of each of a file's citations in turn whether to leave it out, and report those."""
    packed = (source.options.superseded or {}).get(str(source.path.absolute()), b"")
    for bit in chain(numpy.unpackbits(numpy.frombuffer(packed, "uint8")).tolist(), repeat(0)):
        source.repaired("citations that were revised or deleted, left out", count=bit)
        yield bool(bit)


def _entries(path: Path) -> Iterator[Entry]:
    # A pipe can be read only once. A file's faults are reported when it is read in earnest.
    if suffix(path) in _SUFFIXES and path.is_file():
        source = Source(path, on_error=lambda broken: None)
        with source.reporting(), source.open():
            if source.opening.startswith("PMID-"):
                yield from _medline_entries(source)
            elif source.opening.startswith("<") and "<Pubmed" in source.opening:
                yield from _xml_entries(source)


def _medline_entries(source: Source) -> Iterator[Entry]:
    for lines in source.blocks(lambda line: line.startswith("PMID-")):
        pmid = re.fullmatch(r"PMID- *(\d{1,12})\s*", lines[0][1])
        dates = (re.match(r"LR  - (\d{8})", line) for _, line in lines[:12])
        date = next(filter(None, dates), None)
        yield int(pmid[1]) if pmid else 0, 1, int(date[1]) if date else 0, False


def _xml_entries(source: Source) -> Iterator[Entry]:
    """Searching the bytes takes a fraction of the time that parsing them again would."""
    inside, pmid, version, date = b"", 0, 1, 0
    for match in chain.from_iterable(map(_XML.finditer, _whole_articles(source))):
        if match[1]:
            if inside.startswith(b"Pubmed"):
                yield pmid, version, date, False
            inside, pmid, date = match[1], 0, 0
        elif match[4]:
            date = int(match[4] + match[5] + match[6])
        elif inside.startswith(b"Delete"):
            yield int(match[3]), int(match[2] or 1), 0, True
        elif not pmid:
            pmid, version = int(match[3]), int(match[2] or 1)
    if inside.startswith(b"Pubmed"):
        yield pmid, version, date, False


def _whole_articles(source: Source) -> Iterator[bytes]:
    rest = b""
    while block := source.stream.read(max(1 << 20, len(rest))):
        whole, _, rest = (rest + block).rpartition(b"</Pubmed")
        yield whole
    yield rest
