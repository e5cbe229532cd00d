"""The XML of the DDI corpus: sentences that hold their entities and the pairs between them."""

import re
from collections.abc import Iterator

from ..records import Record
from ..records.errors import RecordError
from .common.builder import GENERIC_RELATION
from .common.offsets import Quote
from .common.registry import Format
from .common.shapes import Link, Span, from_spans
from .common.source import Source
from .common.xml_elements import Element, read_xml, root_of

_OFFSETS = re.compile(r"(\d{1,9})-(\d{1,9})")


def read(source: Source) -> Iterator[Record]:
    return read_xml(source, {"document": _parse}, "DDI")


def _parse(source: Source, document: Element) -> Record:
    source.document = document.get("id")
    sentences = document.findall("sentence")
    texts = [sentence.get("text", "") for sentence in sentences]

    def spans() -> Iterator[Span]:
        start = 0
        for sentence, text in zip(sentences, texts, strict=True):
            for entity in sentence.iterfind("entity"):
                source.line = entity.sourceline
                # Offsets count from the sentence's start, and ends are inclusive.
                if not (offsets := _OFFSETS.findall(entity.get("charOffset", ""))):
                    raise RecordError('an <entity> needs a charOffset such as "5-13"')
                pieces = tuple((start + int(a), start + int(b) + 1) for a, b in offsets)
                yield Span(entity.get("id"), entity.get("type"), Quote(pieces, entity.get("text")))
            start += len(text) + 1

    # The corpus lists every pair, so the false ones are simply those without a relation.
    links = [
        Link(pair.get("e1"), pair.get("e2"), pair.get("type", GENERIC_RELATION))
        for pair in document.iter("pair", "ddi", "interaction")
        if pair.tag != "pair" or pair.get("ddi", pair.get("interaction", "")).lower() == "true"
    ]
    is_withheld = document.xpath("sentence/pair[not(@ddi or @interaction)]")
    record = Record(" ".join(texts), source.document)
    from_spans(source, record, spans(), None if is_withheld else links)
    for relation in record.relations or ():
        relation.symmetric = True
    return record


def _is_ddi(source: Source) -> object:
    return root_of(source) and re.search(r"<document\b[^<]*<sentence\s[^<]*\btext=", source.opening)


FORMAT = Format(read=read, suffixes=(".xml",), recognises=_is_ddi)
