"""Recognise a format from a file's name and first bytes."""

import re
from collections.abc import Iterator
from typing import Any

from ...records import Record
from ...records.errors import RecordError
from .json_values import read_json
from .registry import READABLE, format_module
from .source import NOT_TEXT, STANDARD_STREAM, Source, suffix

_BY_SUFFIX = {
    ".spacy": "spacy",
    ".ann": "brat",
    ".a1": "brat",
    ".con": "i2b2",
    ".pubtator": "pubtator",
    ".nbib": "medline",
    ".medline": "medline",
    ".csv": "csv",
    ".tsv": "csv",
    ".json": "json",
    ".jsonl": "json",
    ".ndjson": "json",
    ".xml": "xml",
}
_BY_CONTENT = {
    "json": re.compile(r'\A(\[\s*)?\{\s*("[^"\n]*"\s*:|\Z)'),
    "xml": re.compile(r"\A<(\?xml|!DOCTYPE (collection|Pubmed)|collection|PubmedArticle)"),
    "pubtator": re.compile(r"\A(.*\n){0,3}[^|\t\n]+\|[tT]\|"),
    "semeval": re.compile(r"\A(.*\n){0,3}\d+\s+.*<e1>.*</e1>"),
    "medline": re.compile(r"\A(.*\n){0,3}PMID- *\d"),
}
# Tools carry the user's own keys along, so their marks outrank the native "entities" and "text".
_TELLING_KEYS = (
    ("prodigy", {"_task_hash"}),
    ("docred", {"sents", "vertexSet"}),
    ("scierc", {"sentences", "doc_key"}),
    ("labelstudio", {"annotation_id", "annotator"}),
    ("jsonl", {"entities"}),
)
_TABLE_HEADER = re.compile(r'(?i)\A([\w ."-]*[,;\t])*"?text"?([,;\t][\w ."-]*)*\r?\n')
_BINARY = {
    b"PK\x03\x04": "a zip archive or an Office file: unpack it, or save it as CSV or text",
    b"%PDF": "a PDF: extract its text first",
    b"PAR1": "a Parquet file: save it as JSONL or CSV",
    b"BZh9": "compressed with bzip2: unpack it, or use gzip",
    b"\xfd7zXZ": "compressed with xz: unpack it, or use gzip",
}


def read_source(source: Source, format: str | None) -> Iterator[Record]:
    """Read an open file as the named format, or else as the one that it seems to have."""
    format = format or _file_format(source)
    if format == "bioc":
        format = "bioc-xml" if source.opening.startswith("<") else "bioc-json"
    if format not in ("spacy", "xml", "bioc-xml", "pubmed"):
        _check_is_text(source)
    if format == "json":
        return read_json(source, _parse_any_json)
    if format == "xml":
        from .xml_elements import read_xml

        parsers = format_module("bioc-xml").PARSERS | format_module("pubmed").PARSERS
        return read_xml(source, parsers, "BioC or PubMed")
    return format_module(format).read(source)


def _file_format(source: Source) -> str:
    ending = suffix(source.path)
    named = _BY_SUFFIX.get(ending)
    if named in ("spacy", "brat", "i2b2"):
        return named
    opening = source.opening
    for name, pattern in _BY_CONTENT.items():
        # A cell or a JSON string may quote another format.
        if pattern.match(opening) and (named is None or name in ("json", "xml")):
            return name
    if named == "csv" and re.match(r"[^|\t\n,;]+\|t\|", opening):
        return "pubtator"
    if named:
        return named
    if ending in (".txt", ".text"):
        return "text"
    if source.head.startswith(b"x\x9c"):
        return "spacy"
    if _TABLE_HEADER.match(opening):
        return "csv"
    if source.path == STANDARD_STREAM or ending in ("", ".md"):
        return "text"
    _check_is_text(source)
    raise RecordError(f"cannot tell the format. Pass --from with one of {', '.join(READABLE)}")


def _check_is_text(source: Source) -> None:
    for magic, kind in _BINARY.items():
        if source.head.startswith(magic):
            raise RecordError(f"this is {kind}")
    if source.head[257:262] == b"ustar":
        raise RecordError("this is a tar archive: unpack it")
    if source.opening[:40].count("\0") > 1:
        raise RecordError(f"this is UTF-16 or a binary file: {NOT_TEXT}")


def _parse_any_json(source: Source, value: dict[str, Any]) -> Record | None:
    return format_module(_json_format(value, source.options.text_field)).parse(source, value)


def _json_format(value: dict[str, Any], text_field: str | None) -> str:
    if text_field and text_field.split(",")[0] in value and "_task_hash" not in value:
        return "jsonl"
    for name, keys in _TELLING_KEYS:
        if keys <= value.keys():
            return name
    if "text" not in value:
        if "passages" in value:
            return "bioc-json"
        if "sents" in value:
            return "docred"
        if "sentences" in value:
            return "scierc"
        if isinstance(value.get("data"), dict):
            return "labelstudio"
    if "result" in value and isinstance(value.get("task"), dict):
        return "labelstudio"
    if "spans" in value or {"text", "tokens", "relations"} <= value.keys():
        return "prodigy"
    return "prodigy" if value.get("answer") in ("accept", "reject", "ignore") else "jsonl"
