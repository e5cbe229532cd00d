"""Results as findings: one row for each distinct (head, label, tail), with its sources.

DuckDB does the work in a temporary database beside the output. Every step is a window or an
aggregate of fixed size, which it can spill to disk; lists and `arg_max` over text it cannot.
The long evidence is joined last and sorted in a step of its own, to keep each step small.
"""

import glob
import gzip
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..formats import input_files, read_records
from ..formats.common.files import atomic_output, check_free
from ..records.errors import RelextError, import_extra
from .earlier_results import is_run_file
from .rows import COLUMNS, record_rows
from .table_files import (
    DELIMITERS,
    FORMULA_START,
    TABLE_FORMATS,
    delimited_lines,
    header_line,
    table_format,
)

MAX_SOURCES = 10
_ROWS_AT_ONCE = 10_000

_SQL_TYPES = {str: "VARCHAR", int: "BIGINT", float: "DOUBLE", bool: "BOOL"}
_NAMES = ("head", "head_type", "head_id", "label", "tail", "tail_type", "tail_id")
_NEEDED = ("document", *_NAMES, "score", "evidence", "symmetric")
# Tables of version 0.1 lack these.
_OPTIONAL = ("section", "year", "meta", "file", "checksum")

_KEY = "concat({0}_type, chr(31), coalesce({0}_id, chr(31) || lower({0})))"
_SOURCES = ", ".join(f"lead(document, {rank}) OVER best_first" for rank in range(MAX_SOURCES))
_STEPS = (
    # An id is followed by its file if it stands for another text elsewhere. Files with the same
    # text share a name. Where runs had inputs of one name, their results' names tell them apart.
    """CREATE TABLE namesakes AS
        WITH texts AS (
            SELECT results, file, document, min(checksum) AS checksum FROM found
            WHERE document IN (
                SELECT document FROM found GROUP BY ALL HAVING min(checksum) <> max(checksum)
            ) GROUP BY ALL
        ), placed AS (
            SELECT *, if(min(checksum) OVER one <> max(checksum) OVER one, results, file) AS place
            FROM texts WINDOW one AS (PARTITION BY document, file)
        )
        SELECT results, file, document,
            format('{} ({})', document, min(place) OVER (PARTITION BY document, checksum)) AS name
        FROM placed
        QUALIFY min(checksum) OVER (PARTITION BY document)
            <> max(checksum) OVER (PARTITION BY document)""",
    f"""CREATE VIEW keyed AS
        SELECT found.rowid AS line, found.* REPLACE (coalesce(name, document) AS document),
            {_KEY.format("head")} AS head_key, {_KEY.format("tail")} AS tail_key
        FROM found LEFT JOIN namesakes USING (results, file, document)""",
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
            concat_ws('; ', {_SOURCES}) AS sources, row_number() OVER best_first AS rank,
            first_value(score) OVER best_first AS best
        FROM best_in_document
        WINDOW best_first AS (PARTITION BY head_key, label, tail_key ORDER BY score DESC, line)
        QUALIFY (rank = 1 OR getvariable('all_sources'))
            AND documents >= getvariable('min_documents')""",
    """CREATE TABLE named AS
        SELECT h.name AS head, h.type AS head_type, h.id AS head_id,
            t.name AS tail, t.type AS tail_type, t.id AS tail_id, triples.*
        FROM triples JOIN entities h ON h.key = head_key JOIN entities t ON t.key = tail_key""",
    """CREATE TABLE quoted AS
        SELECT named.*, evidence, section, year, meta
        FROM named JOIN found ON found.rowid = line""",
)
_FINDINGS = f"""
    SELECT {", ".join(_NAMES)}, documents, score, evidence, document, {{}} section, year, meta
    FROM quoted ORDER BY documents DESC, best DESC, head_key, label, tail_key, rank"""

# A thread's buffers cannot be spilled, so the memory limit also limits their number.
_BYTES_PER_THREAD = 250_000_000


def summarize(
    results: str | Path | Iterable[str | Path],
    output: str | Path,
    *,
    min_score: float | None = None,
    min_documents: int = 1,
    all_sources: bool = False,
    memory_limit: str = "2GB",
    overwrite: bool = False,
) -> int:
    """Write a CSV, TSV or Parquet table of findings, best attested first, and give their number.

    `results` are tables that `extract` wrote, or documents with relations in any readable
    format. Entities are the same if they have the same type and id or, without ids, the same
    type and name in any letter case. With `all_sources`, a finding has a row for each document.
    """
    duckdb = import_extra("duckdb", "summarize")
    output = Path(output)
    if table_format(output) is None:
        raise RelextError(f"'{output}' must end in one of .{', .'.join(TABLE_FORMATS)}.")
    check_free(output, overwrite=overwrite)
    paths = [Path(results)] if isinstance(results, str | Path) else [Path(p) for p in results]
    files = list(_result_files(paths))
    settings = {"memory_limit": memory_limit, "autoinstall_known_extensions": False}
    output.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{output.name}.", dir=output.parent) as scratch:
        try:
            with duckdb.connect(Path(scratch, "summary.duckdb").absolute(), config=settings) as db:
                _limit_threads(db, memory_limit)
                db.execute("SET VARIABLE min_documents = ?", [min_documents])
                db.execute("SET VARIABLE all_sources = ?", [all_sources])
                files = [file for file in files if file in paths or not _is_summary(db, file)]
                check_free(output, overwrite=overwrite, inputs=files)
                _load(db, files, Path(scratch), min_score)
                for step in _STEPS:
                    db.execute(step)
                with atomic_output(output, overwrite=overwrite) as temporary:
                    _write(db, _FINDINGS.format("" if all_sources else "sources,"), temporary)
                return db.execute("SELECT count(*) FROM triples WHERE rank = 1").fetchone()[0]
        except duckdb.OutOfMemoryException:
            raise RelextError(f"{memory_limit} is too little: raise --memory-limit.") from None
        except duckdb.Error as error:
            raise RelextError(str(error)) from None


def _limit_threads(db: Any, memory_limit: str) -> None:
    query = "SELECT current_setting('threads'), parse_formatted_bytes(?)"
    threads, size = db.execute(query, [memory_limit]).fetchone()
    db.execute("SET threads = ?", [max(1, min(threads, size // _BYTES_PER_THREAD))])


def _result_files(paths: list[Path]) -> Iterator[Path]:
    for path in paths:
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
    if not files:
        raise RelextError("There are only earlier summaries, and no results, to summarize.")
    columns = (f'"{name}" {_SQL_TYPES[COLUMNS[name]]}' for name in (*_NEEDED, *_OPTIONAL))
    db.execute(f"CREATE TABLE found (results VARCHAR, {', '.join(columns)})")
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
                rows = record_rows(record, number, str(source))
                file.write(delimited_lines((row.values() for row in rows), "tsv"))
    if not annotated:
        raise RelextError(f"'{documents[0]}' holds no results. Run `spacy relext extract` first.")


def _open_table(db: Any, path: Path) -> Any:
    pattern = glob.escape(str(path.absolute()))
    if (delimiter := DELIMITERS.get(table_format(path) or "")) is None:
        return db.read_parquet(pattern, hive_partitioning=False)
    dialect = {"sep": delimiter, "quotechar": '"', "escapechar": '"', "comment": "", "skiprows": 0}
    return db.read_csv(pattern, header=True, all_varchar=True, hive_partitioning=False, **dialect)


def _is_summary(db: Any, path: Path) -> bool:
    return bool(table_format(path)) and {"documents", *_NAMES} <= {*_open_table(db, path).columns}


def _load_table(db: Any, path: Path, min_score: float | None) -> None:
    table = _open_table(db, path)
    present = {column.lower() for column in table.columns}
    if missing := sorted({*_NEEDED} - present):
        raise RelextError(
            f"'{path}' is not a table from `spacy relext extract`: it lacks the columns "
            f"{', '.join(missing)}."
        )
    cells = {name: f'"{name}"' if name in present else "NULL" for name in (*_NEEDED, *_OPTIONAL)}
    if table_format(path) in DELIMITERS:
        apostrophe = f"^'({FORMULA_START})".replace("'", "''")
        cells = {name: rf"regexp_replace({c}, '{apostrophe}', '\1')" for name, c in cells.items()}
    cells["file"] = f"coalesce({cells['file']}::VARCHAR, $path)"
    table.create_view("loaded")
    db.execute(
        f"INSERT INTO found SELECT $path, {', '.join(cells.values())} FROM loaded "
        "WHERE coalesce(score::DOUBLE >= $min_score, true)",
        {"path": str(path), "min_score": min_score},
    )


def _write(db: Any, query: str, path: Path) -> None:
    if (format := table_format(path)) not in DELIMITERS:
        db.sql(query).write_parquet(str(path.absolute()), row_group_size=_ROWS_AT_ONCE)
        return
    cursor = db.execute(query)
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "wt", encoding="utf-8", newline="") as file:
        file.write(header_line((column[0] for column in cursor.description), format))
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            file.write(delimited_lines(rows, format))
