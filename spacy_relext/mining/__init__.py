"""Run a pipeline over a corpus of any size."""

from .annotate import extract_records
from .rows import COLUMNS, relation_rows
from .run import Outcome, extract_to_file

__all__ = ["COLUMNS", "Outcome", "extract_records", "extract_to_file", "relation_rows"]
