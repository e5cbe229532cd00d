"""The table of formats. Their modules are imported on first use."""

import importlib
from dataclasses import dataclass
from types import ModuleType

from ..errors import RelextError


@dataclass(frozen=True, slots=True)
class Format:
    """A format's module, and the files that it takes from a folder."""

    module: str
    suffixes: tuple[str, ...]
    writable: bool = False


_JSON = (".json", ".jsonl", ".ndjson")

FORMATS = {
    "jsonl": Format("jsonl", _JSON, writable=True),
    "spacy": Format("docbin", (".spacy",), writable=True),
    "pubtator": Format("pubtator", (".pubtator", ".txt"), writable=True),
    "bioc": Format("bioc", (".xml", ".bioc", ".biocxml", *_JSON, ".biocjson"), writable=True),
    "bioc-xml": Format("bioc_xml", (".xml", ".bioc", ".biocxml"), writable=True),
    "bioc-json": Format("bioc_json", (*_JSON, ".biocjson"), writable=True),
    "brat": Format("brat", (".ann", ".a1"), writable=True),
    "prodigy": Format("prodigy", _JSON, writable=True),
    "labelstudio": Format("labelstudio", _JSON, writable=True),
    "semeval": Format("semeval", (".txt",)),
    "i2b2": Format("i2b2", (".con",)),
    "docred": Format("docred", _JSON),
    "scierc": Format("scierc", _JSON),
    "pubmed": Format("pubmed", (".xml",)),
    "medline": Format("medline", (".nbib", ".medline", ".txt")),
    "csv": Format("table", (".csv", ".tsv")),
    "text": Format("text", (".txt", ".text")),
    "lines": Format("lines", (".txt", ".text")),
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
    return importlib.import_module(f".{FORMATS[name].module}", __package__)
