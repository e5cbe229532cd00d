"""JATS, the XML of PubMed Central: an article's title, abstract, body and captions."""

from collections.abc import Iterator

from lxml import etree

from ..records import Passage, Record
from ..records.errors import RecordError
from .common.citations import citation
from .common.registry import Format
from .common.sections import section_named
from .common.source import Source
from .common.xml_elements import Element, plain_text, read_xml, root_of

_NOT_PROSE = ("ref-list", "table", "table-wrap-foot", "label", "fn", "tex-math", "media")
_FLOATS = {"fig": "figure", "table-wrap": "table", "supplementary-material": "supplement"}
# A raised citation number would join the word before it.
_RAISED = './/sup[xref[@ref-type="bibr"]] | .//xref[@ref-type="bibr"][sup]'
_ROOTS = ("article", "pmc-articleset", "OAI-PMH")


def read(source: Source) -> Iterator[Record]:
    return read_xml(source, {"article": _parse}, "JATS")


def _parse(source: Source, article: Element) -> Record:
    if article.tag != "article":
        namespace = article.tag.removesuffix("article")
        for element in article.iter(f"{namespace}*"):
            element.tag = element.tag.removeprefix(namespace)
    meta = article.find("front/article-meta")
    if meta is None:
        raise RecordError("this is not JATS: the <article> has no <front> with <article-meta>")
    ids = {id.get("pub-id-type"): plain_text(id) for id in meta.iterfind("article-id")}
    number = ids.get("pmc") or ids.get("pmcid")
    pmcid = f"PMC{number.removeprefix('PMC')}" if number else ""
    source.document = ids.get("pmid") or pmcid or ids.get("doi")
    etree.strip_elements(article, *_NOT_PROSE, with_tail=False)
    for raised in article.xpath(_RAISED):
        raised.clear(keep_tail=True)
    record = citation(
        source.document,
        " ".join(map(plain_text, meta.xpath("title-group/article-title[1]"))),
        _abstract(meta),
        date=min(meta.xpath("pub-date/year/text()"), default=""),
        journal=article.xpath("normalize-space(front/journal-meta//journal-title)"),
        pmcid=pmcid,
        doi=ids.get("doi", ""),
    )
    parts, end = [record.text], len(record.text)
    for part in article.xpath("body | back/app-group | floats-group | floats-wrap"):
        for element, text in _paragraphs(part):
            parts.append(text)
            record.passages.append(Passage(end + 2, end := end + 2 + len(text), _section(element)))
    record.text = "\n\n".join(parts)
    return record


def _abstract(meta: Element) -> str:
    """The authors' own, not a teaser or an editor's summary. Headings are joined as in PubMed."""
    abstracts = meta.xpath("abstract[not(@abstract-type)]") or meta.xpath("abstract")
    return " ".join(
        text if element.tag == "p" else f"{text.rstrip(':.')}:"
        for abstract in abstracts[:1]
        for element, text in _paragraphs(abstract)
        if element.tag == "p" or element.getparent() is not abstract
    )


def _paragraphs(part: Element) -> list[tuple[Element, str]]:
    """A paragraph may hold a list or a figure, whose text is taken out of it and follows it."""
    found = []
    for element in reversed(list(part.iter("p", "title"))):
        if text := plain_text(element):
            found.append((element, text))
        element.set("heading", text[:200])
        for inner in element.iter():
            inner.text, inner.tail = " ", inner.tail if inner is element else None
    return found[::-1]


def _section(element: Element) -> str:
    """A caption's kind, or else that of the outermost section that has a known one."""
    ancestors = list(element.iterancestors())
    floats = (_FLOATS.get(ancestor.tag) for ancestor in ancestors)
    headings = (
        heading
        for section in reversed(ancestors)
        if section.tag == "sec"
        for heading in section.xpath("@sec-type | title/@heading")
    )
    return next(filter(None, floats), None) or next(
        filter(None, map(section_named, headings)), "body"
    )


FORMAT = Format(
    read=read, suffixes=(".nxml", ".xml"), recognises=lambda source: root_of(source) in _ROOTS
)
