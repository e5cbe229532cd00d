"""Stream the documents of an XML file, without resolving entities or fetching a DTD."""

import re
from collections.abc import Callable, Iterator, Mapping

from lxml import etree

from ...records import Record
from ...records.errors import RecordError
from .source import Source

type Element = etree._Element
Parser = Callable[[Source, Element], Record | None]

_EMPTY_ROOTS = ("collection", "PubmedArticleSet", "PubmedBookArticleSet")
_ROOT = re.compile(r"(?s)(?:<\?.*?\?>|<!--.*?-->|<![^>\[]*(?:\[.*?\]\s*)?>|\s)*+<([\w:.-]+)")


def root_of(source: Source) -> str:
    """The name of the file's first element; empty if it does not open as XML."""
    return match[1] if (match := _ROOT.match(source.opening)) else ""


def read_xml(source: Source, parsers: Mapping[str, Parser], expected: str) -> Iterator[Record]:
    """Make a record of each element whose tag has a parser."""
    # XML forbids anything before its declaration, but downloads often start with a blank line.
    blank = source.stream.read(len(source.head) - len(source.head.lstrip()))
    skipped = blank.count(b"\n")
    if not source.head.strip():
        return
    events = etree.iterparse(
        source.stream,
        tag=tuple(parsers),
        encoding=None if source.encoding in ("utf-8", "utf-16") else source.encoding,
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    found = False
    try:
        for _, element in events:
            found = True
            line = element.sourceline + skipped
            yield from source.attempt(line, _parse, parsers[element.tag], element)
            element.clear()
            while element.getparent() is not None and element.getprevious() is not None:
                del element.getparent()[0]
    except etree.XMLSyntaxError as error:
        source.line, source.document = (error.lineno or 0) + skipped, None
        raise RecordError(f"not valid XML: {error.msg}") from None
    if not found and events.root.tag not in _EMPTY_ROOTS:
        raise RecordError(f"this is not {expected} XML: its root is <{events.root.tag}>")


def _parse(source: Source, parse: Parser, element: Element) -> Record | None:
    for entity in element.iter(etree.Entity):
        raise RecordError(
            f"the XML entity {entity.text} is not expanded, for safety. Write its text in its place"
        )
    return parse(source, element)
