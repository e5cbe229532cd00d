"""Stream the documents of an XML file, without resolving entities or fetching a DTD."""

import re
from collections.abc import Callable, Iterator, Mapping
from html.entities import html5

from lxml import etree

from ...records import Record
from ...records.errors import RecordError
from .source import MAX_DEPTH, Source

type Element = etree._Element
Parser = Callable[[Source, Element], Record | None]

_EMPTY_ROOTS = ("collection", "PubmedArticleSet", "PubmedBookArticleSet", "pmc-articleset")
_MATH = "{http://www.w3.org/1998/Math/MathML}"
_SPACES = re.compile(r"[ \t\r\n]+")
_IS_TOO_DEEP = etree.XPath(f"boolean({'/'.join('*' * MAX_DEPTH)})")
_ROOT = re.compile(r"(?s)(?:<\?.*?\?>|<!--.*?-->|<![^>\[]*(?:\[.*?\]\s*)?>|\s)*+<([\w:.-]+)")


def root_of(source: Source) -> str:
    """The name of the file's first element; empty if it does not open as XML."""
    return match[1] if (match := _ROOT.match(source.opening)) else ""


def read_xml(
    source: Source,
    parsers: Mapping[str, Parser],
    expected: str,
    skips: Callable[[Element], bool] = lambda element: False,
) -> Iterator[Record]:
    """Make a record of each element whose tag has a parser, unless the caller `skips` it."""
    # XML forbids anything before its declaration, but downloads often start with a blank line.
    blank = source.stream.read(len(source.head) - len(source.head.lstrip()))
    skipped = blank.count(b"\n")
    if not source.head.strip():
        return
    events = etree.iterparse(
        source.stream,
        tag=[f"{{*}}{tag}" for tag in parsers],
        encoding=None if source.encoding in ("utf-8", "utf-16") else source.encoding,
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
    )
    found = False
    try:
        for _, element in events:
            found = True
            line = element.sourceline + skipped
            source.line, source.document = line, None
            if not skips(element):
                yield from source.attempt(
                    line, _parse, parsers[element.tag.rpartition("}")[2]], element
                )
            element.clear()
            while element.getparent() is not None and element.getprevious() is not None:
                del element.getparent()[0]
    except etree.XMLSyntaxError as error:
        source.line, source.document = (error.lineno or 0) + skipped, None
        raise RecordError(f"not valid XML: {error.msg}") from None
    if not found and events.root.tag not in _EMPTY_ROOTS:
        raise RecordError(f"this is not {expected} XML: its root is <{events.root.tag}>")


def _parse(source: Source, parse: Parser, element: Element) -> Record | None:
    if _IS_TOO_DEEP(element):
        raise RecordError(f"the XML is nested too deeply: the limit is {MAX_DEPTH} levels")
    for entity in list(element.iter(etree.Entity)):
        # JATS's DTD, which is not loaded, has HTML's names for characters.
        if f"{entity.name};" not in html5:
            raise RecordError(
                f"the XML entity {entity.text} is not expanded, for safety. "
                "Write its text in its place"
            )
        entity.tail = html5[f"{entity.name};"] + (entity.tail or "")
    etree.strip_elements(element, etree.Entity, with_tail=False)
    return parse(source, element)


def plain_text(element: Element) -> str:
    """The text without its markup. The white space inside MathML is only indentation."""
    for math in list(element.iter(f"{_MATH}math")):
        for note in math.iter(f"{_MATH}annotation"):
            note.text = None
        formula = "".join(piece.strip(" \t\r\n") for piece in math.itertext())
        math.clear(keep_tail=True)
        math.text = formula
    return _SPACES.sub(" ", "".join(element.itertext())).strip()
