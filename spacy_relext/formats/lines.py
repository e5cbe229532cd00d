"""Plain text with a document on each line. The id is the file's name and the line's number."""

from collections.abc import Iterator

from ..records import Record
from .common.source import STANDARD_STREAM, Source, check_text, plain_name


def read(source: Source) -> Iterator[Record]:
    prefix = "" if source.path == STANDARD_STREAM else f"{plain_name(source.path).stem}:"
    for number, line in source.lines():
        yield from source.attempt(number, _parse, line, f"{prefix}{number}")


def _parse(source: Source, line: str, id: str) -> Record:
    return Record(check_text(line), id)
