"""Read and write records in the formats of corpora, annotation tools and text collections."""

from .common.inputs import input_files
from .common.reading import read_records, read_with_places
from .common.registry import Format, able_to, register_format
from .common.report import BrokenRecord, Place, Report
from .common.source import Source
from .common.target import Target
from .common.writing import write_records
from .pubmed.versions import superseded_citations

__all__ = [
    "READABLE",
    "WRITABLE",
    "BrokenRecord",
    "Format",
    "Place",
    "Report",
    "Source",
    "Target",
    "input_files",
    "read_records",
    "read_with_places",
    "register_format",
    "superseded_citations",
    "write_records",
]


def __getattr__(name: str) -> tuple[str, ...]:
    """`READABLE` and `WRITABLE` name the formats, which are not loaded until they are needed."""
    if name not in ("READABLE", "WRITABLE"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return able_to("read" if name == "READABLE" else "write")
