"""Rows as CSV, TSV and Parquet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from ..records.errors import import_extra
from .rows import Row

DELIMITERS = {"csv": ",", "tsv": "\t"}
TABLE_FORMATS = (*DELIMITERS, "parquet")
PARQUET_PARTS = "part-*.parquet"

# How a cell starts that a spreadsheet may run. It gets an apostrophe in front, as does one that
# already has some, so that taking one away always gives the text back.
FORMULA_START = r"'*[ \t\r\n]*[-=+@＝＋－＠]"
_is_formula = re.compile(FORMULA_START).match

_ROWS_PER_GROUP = 10_000
_GROUPS_PER_PART = 50


def table_format(path: Path) -> str | None:
    """Give the table format that a name such as `rows.csv.gz` stands for, if any."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix[1:]
    return suffix if suffix in TABLE_FORMATS else None


def header_line(columns: Iterable[str], format: str) -> str:
    """Without the byte order mark, Excel opens a CSV file's "β" as "Î²"."""
    return ("\ufeff" if format == "csv" else "") + delimited_lines([columns], format)


def delimited_lines(rows: Iterable[Iterable[Any]], format: str) -> str:
    """Give rows as lines of CSV or TSV in which no cell is a formula."""
    lines = io.StringIO()
    writer = csv.writer(lines, delimiter=DELIMITERS[format])
    writer.writerows(map(_cell, row) for row in rows)
    return lines.getvalue()


def write_parquet_parts(rows: Iterator[Row], columns: Mapping[str, type], folder: Path) -> None:
    """Write rows into a new folder of numbered Parquet files; one empty file if there are none."""
    arrow = import_extra("pyarrow", "parquet")
    parquet = import_extra("pyarrow.parquet", "parquet")
    types = {str: arrow.string(), int: arrow.int64(), float: arrow.float64(), bool: arrow.bool_()}
    schema = arrow.schema({name: types[kind] for name, kind in columns.items()})
    folder.mkdir()
    group, number = list(islice(rows, _ROWS_PER_GROUP)), 0
    while group or not number:
        path = folder / PARQUET_PARTS.replace("*", f"{number:05}")
        with path.open("wb") as file, parquet.ParquetWriter(file, schema) as writer:
            for _ in range(_GROUPS_PER_PART):
                writer.write_table(arrow.Table.from_pylist(group, schema))
                if not (group := list(islice(rows, _ROWS_PER_GROUP))):
                    break
        number += 1


def _cell(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and _is_formula(value) else value
