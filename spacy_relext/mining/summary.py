"""Results as findings: one row for each distinct (head, label, tail), with its sources.

DuckDB does the work in a temporary database beside the output. Every step is a window or an
aggregate of fixed size, which it can spill to disk; lists and `arg_max` over text it cannot.
The long evidence is joined last and sorted in a step of its own, to keep each step small.
"""

import glob
import gzip
import io
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..formats import input_files, read_records
from ..formats.common.files import atomic_output
from ..records.errors import RelextError, import_extra
from .output import is_run_file
from .rows import COLUMNS, record_rows
from .tables import (
    DELIMITERS,
    FORMULA_START,
    TABLE_FORMATS,
    delimited_lines,
    header_line,
    table_format,
)

MAX_SOURCES = 10
_ROWS_AT_ONCE = 10_000

_TEXTS = ("document", "head", "head_type", "head_id", "label", "tail", "tail_type", "tail_id")
_FOUND = dict.fromkeys((*_TEXTS, "evidence"), "VARCHAR") | {"score": "DOUBLE", "symmetric": "BOOL"}

_KEY = "concat({0}_type, chr(31), coalesce({0}_id, chr(31) || lower({0})))"
_SOURCES = ", ".join(f"lead(document, {rank}) OVER best_first" for rank in range(MAX_SOURCES))
_STEPS = (
    f"""CREATE VIEW keyed AS
        SELECT rowid AS line, *,
            {_KEY.format("head")} AS head_key, {_KEY.format("tail")} AS tail_key
        FROM found""",
    """CREATE TABLE entities AS
        SELECT key, name, type, id FROM (
            SELECT *, count(*) AS uses FROM (
                SELECT head_key AS key, head AS name, head_type AS type, head_id AS id FROM keyed
                UNION ALL SELECT tail_key, tail, tail_type, tail_id FROM keyed
            ) GROUP BY ALL
        ) QUALIFY row_number() OVER (PARTITION BY key ORDER BY uses DESC, name) = 1""",
    """CREATE TABLE best_in_document AS
        SELECT * FROM (
            SELECT line, document, label, score,
                if("symmetric", least(head_key, tail_key), head_key) AS head_key,
                if("symmetric", greatest(head_key, tail_key), tail_key) AS tail_key
            FROM keyed
        ) QUALIFY row_number() OVER (
            PARTITION BY head_key, label, tail_key, document ORDER BY score DESC, line
        ) = 1""",
    f"""CREATE TABLE triples AS
        SELECT *, count(*) OVER (PARTITION BY head_key, label, tail_key) AS documents,
            concat_ws('; ', {_SOURCES}) AS sources
        FROM best_in_document
        WINDOW best_first AS (PARTITION BY head_key, label, tail_key ORDER BY score DESC, line)
        QUALIFY row_number() OVER best_first = 1 AND documents >= getvariable('min_documents')""",
    """CREATE TABLE named AS
        SELECT h.name AS head, h.type AS head_type, h.id AS head_id,
            t.name AS tail, t.type AS tail_type, t.id AS tail_id, triples.*
        FROM triples JOIN entities h ON h.key = head_key JOIN entities t ON t.key = tail_key""",
    "CREATE TABLE quoted AS SELECT named.*, evidence FROM named JOIN found ON found.rowid = line",
)
_FINDINGS = """
    SELECT head, head_type, head_id, label, tail, tail_type, tail_id,
        documents, score, evidence, document, sources
    FROM quoted ORDER BY documents DESC, score DESC, head_key, label, tail_key"""

# A thread's buffers cannot be spilled, so the memory limit also limits their number.
_BYTES_PER_THREAD = 250_000_000


def summarize(
    results: str | Path | Iterable[str | Path],
    output: str | Path,
    *,
    min_score: float | None = None,
    min_documents: int = 1,
    memory_limit: str = "2GB",
    overwrite: bool = False,
) -> int:
    """Write a CSV, TSV or Parquet table of findings, best attested first, and give their number.

    `results` are tables that `extract` wrote, or documents with relations in any readable
    format. Entities are the same if they have the same type and id or, without ids, the same
    type and name in any letter case.
    """
    duckdb = import_extra("duckdb", "summarize")
    output = Path(output)
    format = table_format(output)
    if format is None:
        raise RelextError(f"'{output}' must end in one of .{', .'.join(TABLE_FORMATS)}.")
    if output.exists() and not overwrite:
        raise RelextError(f"'{output}' exists. Choose another name, or pass --overwrite.")
    files = list(_result_files([results] if isinstance(results, str | Path) else results))
    if output.resolve() in {file.resolve() for file in files}:
        raise RelextError(f"'{output}' is one of the results. Write the summary elsewhere.")
    settings = {"memory_limit": memory_limit, "autoinstall_known_extensions": False}
    output.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{output.name}.", dir=output.parent) as scratch:
        try:
            with duckdb.connect(Path(scratch, "summary.duckdb").absolute(), config=settings) as db:
                _limit_threads(db, memory_limit)
                db.execute("SET VARIABLE min_documents = ?", [min_documents])
                _load(db, files, Path(scratch), min_score)
                for step in _STEPS:
                    db.execute(step)
                with atomic_output(output, overwrite=overwrite) as temporary:
                    _write(db, temporary, format, compress=output.suffix.lower() == ".gz")
                return db.execute("SELECT count(*) FROM triples").fetchone()[0]
        except duckdb.OutOfMemoryException:
            raise RelextError(f"{memory_limit} is too little: raise --memory-limit.") from None
        except duckdb.Error as error:
            raise RelextError(str(error)) from None


def _limit_threads(db: Any, memory_limit: str) -> None:
    query = "SELECT current_setting('threads'), parse_formatted_bytes(?)"
    threads, size = db.execute(query, [memory_limit]).fetchone()
    db.execute("SET threads = ?", [max(1, min(threads, size // _BYTES_PER_THREAD))])


def _result_files(paths: Iterable[str | Path]) -> Iterator[Path]:
    for path in map(Path, paths):
        if not path.is_dir():
            yield from [path] if table_format(path) and path.exists() else input_files([path])
            continue
        # The readers know every kind of result but Parquet, and refuse a folder of it alone.
        files = [
            file
            for file in sorted(path.rglob("*.parquet"))
            if file.is_file() and not any(p.startswith(".") for p in file.relative_to(path).parts)
        ]
        with suppress(RelextError) if files else nullcontext():
            files += input_files([path])
        if not (finished := [file for file in files if not is_run_file(file)]):
            raise RelextError(f"The folder {path} holds no finished results.")
        yield from finished


def _load(db: Any, files: list[Path], scratch: Path, min_score: float | None) -> None:
    columns = ", ".join(f'"{name}" {kind}' for name, kind in _FOUND.items())
    db.execute(f"CREATE TABLE found ({columns})")
    tables = [file for file in files if table_format(file)]
    if documents := [file for file in files if not table_format(file)]:
        tables.append(scratch / "rows.tsv")
        _write_rows(documents, tables[-1])
    for table in tables:
        _load_table(db, table, min_score)


def _write_rows(documents: list[Path], path: Path) -> None:
    annotated = False
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        file.write(header_line(COLUMNS, "tsv"))
        for source in documents:
            for number, record in enumerate(read_records(source), 1):
                annotated |= record.relations is not None
                rows = record_rows(record, f"{source}#{number}")
                file.write(delimited_lines((row.values() for row in rows), "tsv"))
    if not annotated:
        raise RelextError(f"'{documents[0]}' holds no results. Run `spacy relext extract` first.")


def _load_table(db: Any, path: Path, min_score: float | None) -> None:
    format, pattern = table_format(path), glob.escape(str(path.absolute()))
    cells = {name: f'"{name}"' for name in _FOUND}
    if format in DELIMITERS:
        source = (
            f"read_csv($path, delim='{DELIMITERS[format]}', quote='\"', escape='\"', "
            "header=true, skip=0, comment='', all_varchar=true, hive_partitioning=false)"
        )
        apostrophe = f"^'({FORMULA_START})".replace("'", "''")
        cells = {name: rf"regexp_replace({c}, '{apostrophe}', '\1')" for name, c in cells.items()}
    else:
        source = "read_parquet($path, hive_partitioning=false)"
    present = db.execute(f"DESCRIBE FROM {source}", {"path": pattern}).fetchall()
    if missing := sorted(_FOUND.keys() - {column[0].lower() for column in present}):
        raise RelextError(
            f"'{path}' is not a {str(format).upper()} table from `spacy relext extract`: it "
            f"lacks the columns {', '.join(missing)}."
        )
    db.execute(
        f"INSERT INTO found SELECT {', '.join(cells.values())} FROM {source} "
        "WHERE coalesce(score::DOUBLE >= $min_score, true)",
        {"path": pattern, "min_score": min_score},
    )


def _write(db: Any, path: Path, format: str, *, compress: bool) -> None:
    if format not in DELIMITERS:
        db.sql(_FINDINGS).write_parquet(str(path.absolute()), row_group_size=_ROWS_AT_ONCE)
        return
    cursor = db.execute(_FINDINGS)
    binary = gzip.open(path, "wb") if compress else path.open("wb")  # noqa: SIM115
    with io.TextIOWrapper(binary, encoding="utf-8", newline="") as file:
        file.write(header_line((column[0] for column in cursor.description), format))
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            file.write(delimited_lines(rows, format))
