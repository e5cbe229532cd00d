"""PubMed XML: titles and abstracts, joined as PubTator joins them."""

import re
from collections.abc import Iterator

from ...records import Record
from ...records.errors import RecordError
from ..common.citations import citation
from ..common.registry import Format
from ..common.source import Source
from ..common.xml_elements import Element, Parser, read_xml, root_of

_MATH = "{http://www.w3.org/1998/Math/MathML}"
_SPACES = re.compile(r"[ \t\r\n]+")
_TITLES = ("Article/ArticleTitle", "Article/VernacularTitle", "ArticleTitle", "Book/BookTitle")
_ABSTRACTS = ("Article/Abstract", "Abstract", "OtherAbstract")


def read(source: Source) -> Iterator[Record]:
    return read_xml(source, _PARSERS, "PubMed")


def _parse_article(source: Source, article: Element) -> Record:
    entry = next(article.iterchildren("MedlineCitation", "BookDocument"), None)
    if entry is None:
        raise RecordError(f"<{article.tag}> has no <MedlineCitation> or <BookDocument>")
    source.document = entry.findtext("PMID", "").strip() or None
    titles = (_text(element) for path in _TITLES for element in entry.iterfind(path))
    abstracts = (_abstract(element) for path in _ABSTRACTS for element in entry.iterfind(path))
    return citation(
        source.document,
        next(filter(None, titles), ""),
        next(filter(None, abstracts), ""),
        date=entry.xpath("string(Article/Journal/JournalIssue/PubDate)"),
        journal=entry.findtext("Article/Journal/Title", "").strip(),
    )


def _report_deletions(source: Source, element: Element) -> None:
    source.lost("notices that a citation was deleted", count=len(element))


def _abstract(abstract: Element) -> str:
    parts = []
    for section in abstract.iterfind("AbstractText"):
        label = section.get("Label", "").strip()
        if text := _text(section):
            parts.append(text if label in ("", "UNLABELLED") else f"{label}: {text}")
    return " ".join(parts)


def _text(element: Element) -> str:
    """The text without its markup. The white space inside MathML is only indentation."""
    for math in list(element.iter(f"{_MATH}math")):
        for note in math.iter(f"{_MATH}annotation"):
            note.text = None
        formula = "".join(piece.strip(" \t\r\n") for piece in math.itertext())
        math.clear(keep_tail=True)
        math.text = formula
    return _SPACES.sub(" ", "".join(element.itertext())).strip()


_PARSERS: dict[str, Parser] = {
    "PubmedArticle": _parse_article,
    "PubmedBookArticle": _parse_article,
    "DeleteCitation": _report_deletions,
}


FORMAT = Format(
    read=read, suffixes=(".xml",), recognises=lambda source: root_of(source).startswith("Pubmed")
)
