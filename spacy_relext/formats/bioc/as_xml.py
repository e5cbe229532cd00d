"""BioC XML, read and written by way of BioC's JSON form."""

import re
from collections.abc import Iterable, Iterator

from lxml import etree

from ...records import Record
from ...records.errors import RecordError
from ...records.json_form import Json
from ..common.registry import Format
from ..common.source import Source
from ..common.target import Target
from ..common.xml_elements import Element, read_xml, root_of
from .document import parse_document
from .writer import COLLECTION, document

_LISTED = ("passage", "sentence", "annotation", "location", "relation", "node")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

# The children of each element, in the order of BioC's DTD. Other values are attributes.
_CHILDREN = {
    "document": ("id", "infons", "passages", "relations"),
    "passage": ("infons", "offset", "text", "annotations"),
    "annotation": ("infons", "locations", "text"),
    "relation": ("infons", "nodes"),
}


def read(source: Source) -> Iterator[Record]:
    return read_xml(source, {"document": _parse}, "BioC, PubMed, JATS or DDI")


def _parse(source: Source, element: Element) -> Record:
    data = _as_json(element)
    if "passages" not in data and "text" not in data and not element.xpath("parent::collection"):
        raise RecordError("this is not BioC: the <document> has no <passage>")
    return parse_document(source, data)


def _as_json(element: Element) -> Json:
    data: Json = dict(element.attrib)
    data["infons"] = infons = {}
    for child in element:
        tag = child.tag
        if tag in _LISTED:
            data.setdefault(f"{tag}s", []).append(_as_json(child))
        elif tag == "infon":
            infons[child.get("key", "")] = child.text or ""
        else:
            data[tag] = "".join(child.itertext()) if len(child) else child.text
    return data


def write(records: Iterable[Record], target: Target) -> None:
    head = "".join(f"<{tag}>{text}</{tag}>\n" for tag, text in COLLECTION.items())
    with target.text() as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n')
        file.write(f'<!DOCTYPE collection SYSTEM "BioC.dtd">\n<collection>\n{head}')
        for record in records:
            element = _as_element("document", document(record, target), target)
            file.write(etree.tostring(element, encoding="unicode", pretty_print=True))
        file.write("</collection>\n")


def _as_element(tag: str, data: Json, target: Target) -> Element:
    def legal(value: object) -> str:
        text, count = _NOT_XML.subn(" ", str(value))
        target.repaired("control characters that XML forbids, written as spaces", count=count)
        return text

    element = etree.Element(tag)
    children = _CHILDREN.get(tag, ())
    for key, value in data.items():
        if key not in children and not isinstance(value, list):
            element.set(key, legal(value))
    for key in children:
        if key == "infons":
            for name, value in data[key].items():
                etree.SubElement(element, "infon", key=legal(name)).text = legal(value)
        elif isinstance(data[key], list):
            element.extend(_as_element(key[:-1], item, target) for item in data[key])
        else:
            etree.SubElement(element, key).text = legal(data[key])
    return element


FORMAT = Format(
    read=read,
    write=write,
    suffixes=(".xml", ".bioc", ".biocxml"),
    recognises=lambda source: root_of(source) == "collection" or source.opening[:5] == "<?xml",
    output_endings=(".xml",),
)
