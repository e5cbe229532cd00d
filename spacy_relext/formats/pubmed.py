"""PubMed XML: titles and abstracts, joined as PubTator joins them."""

import re
from collections.abc import Iterator

from ..records import Record
from ..records.errors import RecordError
from .common.fields import join_passages
from .common.source import Source
from .common.xml_elements import Element, Parser, read_xml

_MATH = "{http://www.w3.org/1998/Math/MathML}"
_SPACES = re.compile(r"[ \t\r\n]+")
_TITLES = ("Article/ArticleTitle", "Article/VernacularTitle", "ArticleTitle", "Book/BookTitle")
_ABSTRACTS = ("Article/Abstract", "Abstract", "OtherAbstract")


def read(source: Source) -> Iterator[Record]:
    return read_xml(source, PARSERS, "PubMed")


def _parse_article(source: Source, article: Element) -> Record:
    citation = next(article.iterchildren("MedlineCitation", "BookDocument"), None)
    if citation is None:
        raise RecordError(f"<{article.tag}> has no <MedlineCitation> or <BookDocument>")
    source.document = citation.findtext("PMID", "").strip() or None
    titles = (_text(element) for path in _TITLES for element in citation.iterfind(path))
    abstracts = (_abstract(element) for path in _ABSTRACTS for element in citation.iterfind(path))
    text, passages = join_passages(
        [("title", next(filter(None, titles), "")), ("abstract", next(filter(None, abstracts), ""))]
    )
    date = citation.find("Article/Journal/JournalIssue/PubDate")
    year = re.search(r"\d{4}", "" if date is None else " ".join(date.itertext()))
    meta = {
        "journal": citation.findtext("Article/Journal/Title", "").strip(),
        "year": year and year[0],
    }
    known = {key: value for key, value in meta.items() if value}
    return Record(text, source.document, passages=passages, meta=known)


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


PARSERS: dict[str, Parser] = {
    "PubmedArticle": _parse_article,
    "PubmedBookArticle": _parse_article,
    "DeleteCitation": _report_deletions,
}
