"""PubMed XML: titles and abstracts, joined as PubTator joins them."""

from collections.abc import Iterator

from ...records import Record
from ...records.errors import RecordError
from ..common.citations import OTHER_LANGUAGE, citation
from ..common.registry import Format
from ..common.source import Source
from ..common.xml_elements import Element, Parser, plain_text, read_xml, root_of
from .versions import superseded_flags

_TITLES = ("Article/ArticleTitle", "ArticleTitle", "Book/BookTitle")
_ABSTRACTS = ("Article/Abstract", "Abstract", "OtherAbstract[not(@Language) or @Language='eng']")


def read(source: Source) -> Iterator[Record]:
    flags = superseded_flags(source)
    return read_xml(source, _PARSERS, "PubMed", lambda e: e.tag != "DeleteCitation" and next(flags))


def _parse_article(source: Source, article: Element) -> Record:
    entry = next(article.iterchildren("MedlineCitation", "BookDocument"), None)
    if entry is None:
        raise RecordError(f"<{article.tag}> has no <MedlineCitation> or <BookDocument>")
    source.document = entry.findtext("PMID", "").strip() or None
    titles = (plain_text(element) for path in _TITLES for element in entry.iterfind(path))
    abstracts = (_abstract(element) for path in _ABSTRACTS for element in entry.xpath(path))
    abstract = next(filter(None, abstracts), "")
    source.lost(OTHER_LANGUAGE, count=not abstract and entry.find("OtherAbstract") is not None)
    return citation(
        source.document,
        next(filter(None, titles), ""),
        abstract,
        date=entry.xpath("string(Article/Journal/JournalIssue/PubDate | Book/PubDate)"),
        journal=entry.findtext("Article/Journal/Title", "").strip(),
    )


def _report_deletions(source: Source, element: Element) -> None:
    if not source.path.is_file():
        source.lost("deletions of citations, which a pipe gives too late", count=len(element))


def _abstract(abstract: Element) -> str:
    parts = []
    for section in abstract.iterfind("AbstractText"):
        label = section.get("Label", "").strip()
        if text := plain_text(section):
            parts.append(text if label in ("", "UNLABELLED") else f"{label}: {text}")
    return " ".join(parts)


_PARSERS: dict[str, Parser] = {
    "PubmedArticle": _parse_article,
    "PubmedBookArticle": _parse_article,
    "DeleteCitation": _report_deletions,
}


FORMAT = Format(
    read=read, suffixes=(".xml",), recognises=lambda source: root_of(source).startswith("Pubmed")
)
