"""Tell what runs have written from the documents that lie in the same folder."""

import gzip
import zlib
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ..formats import Report, read_records
from ..formats.common.source import suffix
from ..records.errors import RelextError
from .table_files import DELIMITERS

UNFINISHED = ".unfinished"
ERRORS = ".errors.jsonl"

# The formats in which results show: tables by their header, and documents by their scores.
RECOGNISED = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".spacy": "spacy",
}
_SEARCHED = 1_000  # Records, for the first with a relation.


def is_run_file(path: Path) -> bool:
    """Whether a file is a run's own, and so neither documents nor results."""
    return path.name.endswith(ERRORS) or any(p.endswith(UNFINISHED) for p in path.parent.parts[-2:])


def holds_results(path: Path) -> bool:
    """Whether a file is a table from `extract` or `summarize`, or has predicted relations."""
    format = RECOGNISED.get(suffix(path), "")
    # Whatever is wrong with a file is reported when it is mined.
    with suppress(RelextError, OSError, EOFError, zlib.error):
        if delimiter := DELIMITERS.get(format):
            with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
                columns = file.readline(1_000).decode(errors="replace").split(delimiter)
            return {"head_type", "tail_type", "score", "evidence"} <= {*columns}
        if format:
            for record in islice(read_records(path, format=format, report=Report()), _SEARCHED):
                if record.relations != []:
                    return any(relation.score is not None for relation in record.relations or ())
    return False
