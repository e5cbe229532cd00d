"""Read and write records in the formats of corpora, annotation tools and text collections."""

from .inputs import input_files
from .reading import read_records, read_with_places
from .registry import READABLE, WRITABLE
from .report import BrokenRecord, Place, Report
from .writing import write_records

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
