"""The formats: this package's, and those that other code adds. Each is imported on first use."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Literal

from ...records import Record
from ...records.errors import RelextError
from ...records.json_form import Json
from .source import Source
from .target import Target

GROUP = "spacy_relext_formats"


@dataclass(frozen=True, slots=True, kw_only=True)
class Format:
    """How to read a kind of file, write it, or both, and how to tell it from others."""

    read: Callable[[Source], Iterable[Record]] | None = None
    write: Callable[[Iterable[Record], Target], None] | None = None
    #: The files to take from a folder. A suffix that no other format has also tells the format.
    suffixes: tuple[str, ...] = ()
    #: Whether a file is of this format, judged by `source.path` and `source.opening`.
    recognises: Callable[[Source], object] | None = None
    #: The ends of the output names that choose this format.
    output_endings: tuple[str, ...] = ()
    #: For a format of JSON objects: whether an object is its own, and the record of one.
    owns: Callable[[Json], object] | None = None
    parse: Callable[[Source, Json], Record | None] | None = None


def one_document(parse: Callable[[Source], Record]) -> Callable[[Source], list[Record]]:
    """The `read` of a format with one document to a file."""
    return lambda source: source.attempt(None, parse)


# Formats are tried in this order, after those of other code, so the general ones come last.
_BUILT_IN = {
    "prodigy": "prodigy",
    "ubiai": "ubiai",
    "medcat": "medcat",
    "tacred": "tacred",
    "docred": "docred",
    "scierc": "scierc",
    "labelstudio": "labelstudio",
    "doccano": "doccano",
    "spert": "spert",
    "triples": "triples",
    "europepmc": "europepmc",
    "bioc": "bioc",
    "bioc-json": "bioc.as_json",
    "jsonl": "jsonl",
    "pubmed": "pubmed.as_xml",
    "jats": "jats",
    "ddi": "ddi",
    "webanno": "webanno",
    "bioc-xml": "bioc.as_xml",
    "pubtator": "pubtator",
    "semeval": "semeval",
    "medline": "pubmed.medline",
    "ris": "ris",
    "pubmed-text": "pubmed.abstracts",
    "chemprot": "chemprot",
    "brat": "brat",
    "i2b2": "i2b2",
    "csv": "table",
    "lines": "text:LINES",
    "text": "text",
}
_ALIASES = {
    "tsv": "csv",
    "txt": "text",
    "label-studio": "labelstudio",
    "dygie": "scierc",
    "opennre": "tacred",
    "fewrel": "tacred",
    "drugprot": "chemprot",
    "inception": "webanno",
    "casrel": "triples",
    "gliner2": "triples",
}
_registered: dict[str, Format] = {}


def register_format(name: str, format: Format) -> None:
    """Add a format in this process. An entry point in `spacy_relext_formats` adds it for good."""
    _registered[name] = format
    formats.cache_clear()


@cache
def entries() -> dict[str, EntryPoint]:
    added = {point.name: point for point in entry_points(group=GROUP)}
    return added | {
        name: EntryPoint(
            name, f"spacy_relext.formats.{home}{'' if ':' in home else ':FORMAT'}", GROUP
        )
        for name, home in _BUILT_IN.items()
        if name not in added
    }


@cache
def formats() -> dict[str, Format]:
    return _registered | {n: point.load() for n, point in entries().items() if n not in _registered}


def able_to(job: Literal["read", "write"]) -> tuple[str, ...]:
    return tuple(name for name, format in formats().items() if getattr(format, job))


def format_name(name: str, choices: tuple[str, ...]) -> str:
    """Check a format's name as the user typed it."""
    known = name.lower().replace("_", "-")
    known = name if name in choices else _ALIASES.get(known, known)
    if known not in choices:
        raise RelextError(f"The format must be one of {', '.join(sorted(choices))}, not '{name}'.")
    return known
