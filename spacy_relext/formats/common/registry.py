"""The table of formats. Their modules are imported on first use."""

import importlib
from dataclasses import dataclass
from types import ModuleType

from ...records.errors import RelextError


@dataclass(frozen=True, slots=True)
class Format:
    """A format's module, and the files that it takes from a folder."""

    module: str
    suffixes: tuple[str, ...]
    writable: bool = False


_JSON = (".json", ".jsonl", ".ndjson")

FORMATS = {
    "jsonl": Format("formats.jsonl", _JSON, writable=True),
    "spacy": Format("doc.docbin", (".spacy",), writable=True),
    "pubtator": Format("formats.pubtator", (".pubtator", ".txt"), writable=True),
    "bioc": Format(
        "formats.bioc.document", (".xml", ".bioc", ".biocxml", *_JSON, ".biocjson"), writable=True
    ),
    "bioc-xml": Format("formats.bioc.as_xml", (".xml", ".bioc", ".biocxml"), writable=True),
    "bioc-json": Format("formats.bioc.as_json", (*_JSON, ".biocjson"), writable=True),
    "brat": Format("formats.brat.reader", (".ann", ".a1"), writable=True),
    "prodigy": Format("formats.prodigy", _JSON, writable=True),
    "labelstudio": Format("formats.labelstudio", _JSON, writable=True),
    "semeval": Format("formats.semeval", (".txt",)),
    "i2b2": Format("formats.i2b2", (".con",)),
    "docred": Format("formats.docred", _JSON),
    "scierc": Format("formats.scierc", _JSON),
    "pubmed": Format("formats.pubmed", (".xml",)),
    "medline": Format("formats.medline", (".nbib", ".medline", ".txt")),
    "csv": Format("formats.table", (".csv", ".tsv")),
    "text": Format("formats.text", (".txt", ".text")),
    "lines": Format("formats.lines", (".txt", ".text")),
}
READABLE = tuple(FORMATS)
WRITABLE = tuple(name for name, format in FORMATS.items() if format.writable)

_ALIASES = {"tsv": "csv", "txt": "text", "label-studio": "labelstudio", "dygie": "scierc"}


def format_name(name: str, choices: tuple[str, ...]) -> str:
    """Check a format's name as the user typed it."""
    known = name.lower().replace("_", "-")
    known = _ALIASES.get(known, known)
    if known not in choices:
        raise RelextError(f"The format must be one of {', '.join(choices)}, not '{name}'.")
    return known


def format_module(name: str) -> ModuleType:
    return importlib.import_module(f"spacy_relext.{FORMATS[name].module}")
