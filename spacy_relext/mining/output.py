"""A run's output: how results are encoded while it lasts, and what they become at its end.

JSONL, CSV and TSV grow by appending. Every other format is collected as JSON lines and converted
at the end, so that any run can be resumed.
"""

import gzip
import json
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..formats import Report, write_records
from ..formats.common.files import atomic_output, check_free, is_stream
from ..formats.common.json_values import to_json
from ..formats.common.registry import able_to, format_name
from ..formats.common.writing import check_output, format_from_name
from ..records.errors import RelextError, import_extra
from ..records.json_form import record_from_json, record_to_json
from .batches import Item
from .earlier_results import ERRORS, UNFINISHED
from .rows import COLUMNS, record_rows
from .table_files import (
    DELIMITERS,
    PARQUET_PARTS,
    TABLE_FORMATS,
    delimited_lines,
    header_line,
    table_format,
    write_parquet_parts,
)


@dataclass(frozen=True)
class Output:
    path: Path
    format: str

    @classmethod
    def named(cls, path: str | Path, format: str | None) -> Output:
        """Take the format from the name unless it is given, and check that it can be written."""
        check_free(path, overwrite=True)
        path = Path(path)
        if format and format.lower() in TABLE_FORMATS:
            format = format.lower()
        elif format:
            format = format_name(format, (*able_to("write"), *TABLE_FORMATS))
        output = cls(path, format or table_format(path) or _record_format(path))
        output.check()
        return output

    @property
    def is_stream(self) -> bool:
        return is_stream(self.path)

    @property
    def is_appendable(self) -> bool:
        return self.format == "jsonl" or self.format in DELIMITERS

    @property
    def folder(self) -> Path:
        """Where the results are until the run is complete."""
        path = self.path.resolve()
        return path.with_name(path.name + UNFINISHED)

    @property
    def errors(self) -> Path:
        return self.folder.with_suffix(ERRORS)

    def check(self) -> None:
        if self.format != "parquet":
            check_output(self.path, self.format)
            return
        import_extra("pyarrow", "parquet")
        if self.is_stream or self.path.is_file():
            raise RelextError(f"Parquet is written to a folder, and {self.path} is not one.")
        if not all(entry.match(PARQUET_PARTS) for entry in self.path.glob("*")):
            raise RelextError(f"The folder {self.path} holds other files than Parquet parts.")

    def header(self) -> bytes:
        return self._bytes(header_line(COLUMNS, self.format) if self.format in DELIMITERS else "")

    def encode(self, items: list[Item]) -> bytes:
        rows = (row for at, n, record in items for row in record_rows(record, n, at.file))
        if self.format in DELIMITERS:
            text = delimited_lines((row.values() for row in rows), self.format)
        else:
            values = rows if self.format == "parquet" else (record_to_json(i.record) for i in items)
            text = "".join(f"{to_json(value)}\n" for value in values)
        return self._bytes(text) if text else b""

    def publish(self, results: Path, report: Report, lang: str) -> None:
        """Make the output from a file of all the encoded results. Safe to repeat after a kill."""
        self.check()
        if not self.is_appendable:
            with results.open("rb") as lines:
                self.convert(lines, report, lang)
        elif results.exists():
            if self.path.exists():
                shutil.copymode(self.path, results)
            results.replace(self.path.resolve())

    def convert(self, lines: Iterable[bytes], report: Report, lang: str) -> None:
        """Write a format that is not appendable."""
        values = map(json.loads, lines)
        if self.format == "parquet":
            with atomic_output(self.path, overwrite=True) as draft:
                write_parquet_parts(values, COLUMNS, draft)
        else:
            records = map(record_from_json, values)
            write_records(
                records, self.path, format=self.format, report=report, overwrite=True, lang=lang
            )

    def _bytes(self, text: str) -> bytes:
        data = text.encode(errors="replace")
        # Gzip members may follow one another, so a compressed file can be appended to as well.
        is_compressed = self.is_appendable and self.path.suffix.lower() == ".gz"
        return gzip.compress(data, 6, mtime=0) if is_compressed else data


def _record_format(path: Path) -> str:
    try:
        return format_from_name(path)
    except RelextError as error:
        raise RelextError(f"{error} For a table, end it in .csv, .tsv or .parquet.") from None
