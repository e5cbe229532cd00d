"""Stream records from files and folders."""

import codecs
import zlib
from collections.abc import Iterator
from gzip import BadGzipFile
from pathlib import Path
from typing import Any

from ...records import Record
from ...records.errors import RecordError, RelextError
from .detect import read_source
from .inputs import Paths, input_files
from .registry import READABLE, format_name
from .report import Place, Report
from .source import NOT_TEXT, OnError, ReadOptions, ReportedError, Source


def read_records(
    paths: Paths,
    *,
    format: str | None = None,
    report: Report | None = None,
    on_error: OnError | None = None,
    **options: Any,
) -> Iterator[Record]:
    """Stream the records of files, folders, `.gz` files, or "-" for standard input.

    The format of each file is recognised from its name and content unless `format` names it.
    `report` collects counts, repairs and losses; without one, losses give a warning at the end.
    A broken record raises `RecordError`, or goes to `on_error` while reading carries on.

    The options are:

    - `text_field`, `id_field`: the column or key of the text and the id in CSV, JSONL and
      Label Studio. Several text fields, separated by commas, are joined;
    - `relations_file`: PubTator relation lines that are kept apart from their documents;
    - `annotator`: the id or e-mail address of the Label Studio annotator whose work to read;
    - `encoding`: that of text files, if not UTF-8;
    - `annotations`: if false, only the text, id, passages and meta are read, so that broken
      annotations do not matter.
    """
    placed = read_with_places(paths, format=format, report=report, on_error=on_error, **options)
    return (record for _, record in placed)


def read_with_places(
    paths: Paths,
    *,
    format: str | None = None,
    report: Report | None = None,
    on_error: OnError | None = None,
    **options: Any,
) -> Iterator[tuple[Place, Record]]:
    """As `read_records`, with the place where each record starts."""
    format = format and format_name(format, READABLE)
    settings = _settings(**options)
    notes = report or Report()
    files = input_files(paths, format, report=notes)
    if settings.relations_file:
        files = [path for path in files if path != settings.relations_file]

    def stream() -> Iterator[tuple[Place, Record]]:
        for path in files:
            source = Source(path, settings, notes, on_error)
            for record in _read_file(source, format):
                if not settings.annotations:
                    record.entities, record.relations, record.partial = None, None, ()
                notes.count(record)
                yield Place(source.name, source.line, record.id), record
        if report is None:
            notes.warn_of_losses()

    return stream()


def _settings(
    encoding: str = "utf-8", relations_file: str | Path | None = None, **fields: Any
) -> ReadOptions:
    try:
        encoding = codecs.lookup(encoding).name
    except LookupError:
        raise RelextError(f"There is no encoding called '{encoding}'.") from None
    if relations_file and not Path(relations_file).is_file():
        raise RelextError(f"There is no file {relations_file}.")
    relations = Path(relations_file) if relations_file else None
    return ReadOptions(encoding=encoding, relations_file=relations, **fields)


def _read_file(source: Source, format: str | None) -> Iterator[Record]:
    """A fault that no single record explains ends the file."""
    try:
        with source.open():
            yield from read_source(source, format)
    except ReportedError:
        raise
    except RecordError as error:
        source.broken(str(error))
    except UnicodeError as error:
        source.broken(f"{error}: {NOT_TEXT}")
    except (EOFError, BadGzipFile, zlib.error) as error:
        source.broken(f"the gzip file is damaged or cut short ({error})")
    except (PermissionError, FileNotFoundError) as error:
        source.broken(f"cannot open {error.filename}: {error.strerror}")
