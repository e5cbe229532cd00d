"""Read and write records in the formats of corpora, annotation tools and text collections."""

from .common.inputs import input_files
from .common.reading import read_records, read_with_places
from .common.registry import READABLE, WRITABLE
from .common.report import BrokenRecord, Place, Report
from .common.writing import write_records

__all__ = [
    "READABLE",
    "WRITABLE",
    "BrokenRecord",
    "Place",
    "Report",
    "input_files",
    "read_records",
    "read_with_places",
    "write_records",
]
