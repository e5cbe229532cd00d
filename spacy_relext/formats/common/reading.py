"""Stream records from files and folders."""

import codecs
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...records import Record
from ...records.errors import RecordError, RelextError
from ..pubmed.versions import superseded_citations
from .inputs import Paths, input_files
from .pair_rows import merged
from .registry import Format, able_to, format_name, formats
from .report import Place, Report
from .sections import drop_references
from .source import OnError, ReadOptions, Source, suffix

_ADVICE = {
    (".zip", ".tar", ".tgz", ".bz2", ".xz", ".7z"): "an archive: unpack it, or use gzip",
    (".xlsx", ".xls", ".ods", ".parquet"): "a binary table: save it as CSV",
    (".pdf", ".docx", ".doc"): "a formatted document: save it as plain text",
}


def read_records(
    paths: Paths,
    *,
    format: str | None = None,
    report: Report | None = None,
    on_error: OnError | None = None,
    **options: Any,
) -> Iterator[Record]:
    """Stream the records of files, folders, `.gz` files, or "-" for standard input.

    The format of each file is told from its name and first record unless `format` names it.
    `report` collects counts, repairs and losses; without one, losses give a warning at the end.
    A broken record raises `RecordError`, or goes to `on_error` while reading carries on.

    The other options are:

    - `text_field`, `id_field`: the column or key of the text and the id in CSV, JSONL and
      Label Studio. Several text fields, separated by commas, are joined;
    - `pair_fields`: the columns of the head, the tail and the label in a table of pairs;
    - `relations_file`: PubTator relation lines that are kept apart from their documents;
    - `annotator`: whose work to read, in Label Studio, Prodigy and MedCATtrainer;
    - `encoding`: that of text files, if not UTF-8;
    - `annotations`: if false, only the text, id, passages and meta are read, so that broken
      annotations do not matter. That leaves out reference lists too, as `references=False` does;
    - `superseded`: what `superseded_citations` gave for a larger input that these files are of.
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
    format = format and format_name(format, able_to("read"))
    settings = _settings(**options)
    notes = report or Report()
    files = input_files(paths, format, report=notes)
    if settings.relations_file:
        files = [path for path in files if path != settings.relations_file]

    def stream() -> Iterator[tuple[Place, Record]]:
        options = settings
        if options.superseded is None:
            options = replace(options, superseded=superseded_citations(files))
        annotators: set[str] = set()
        for path in files:
            source = Source(path, options, notes, on_error)
            with source.reporting(), source.open():
                for record in merged(source, _read(source, format)):
                    if not options.annotations:
                        record.entities, record.relations, record.partial = None, None, ()
                    if not (options.annotations and options.references):
                        drop_references(source, record)
                    notes.count(record)
                    yield Place(source.name, source.line, record.id), record
            annotators |= source.annotators
        if annotators and str(options.annotator).lower() not in annotators:
            raise RelextError(
                f"Nothing was annotated by {options.annotator}. The annotators are "
                f"{', '.join(sorted(annotators)):.1000}."
            )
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


def _read(source: Source, name: str | None) -> Iterable[Record]:
    for suffixes, advice in _ADVICE.items():
        if suffix(source.path) in suffixes and not name and not _named(source):
            raise RecordError(f"this is {advice}")
    read = (formats()[name] if name else _recognised(source)).read
    return read(source) if read else ()


def _named(source: Source) -> list[Format]:
    """The formats whose files have this suffix."""
    ending = suffix(source.path)
    ending = ".txt" if ending in ("", ".md") else ending
    return [format for format in formats().values() if format.read and ending in format.suffixes]


def _recognised(source: Source) -> Format:
    """The first format that knows the file's opening, or else the most general of its suffix."""
    for format in formats().values():
        if format.read and format.recognises and format.recognises(source):
            return format
    if named := _named(source):
        return named[-1]
    choices = ", ".join(sorted(able_to("read")))
    raise RecordError(f"cannot tell the format. Pass --from with one of {choices}")
