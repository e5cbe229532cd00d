"""Plain text: a file is a document, and its name is the id."""

from collections.abc import Iterator

from ..records import Record
from .common.source import STANDARD_STREAM, Source, plain_name


def read(source: Source) -> Iterator[Record]:
    yield from source.attempt(None, _parse)


def _parse(source: Source) -> Record:
    id = None if source.path == STANDARD_STREAM else plain_name(source.path).stem
    text = source.read()
    source.repaired("empty files, read as empty documents", count=not text.strip())
    return Record(text, id)
