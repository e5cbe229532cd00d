"""Plain text: a document in each file, whose name is the id, or on each line."""

from collections.abc import Iterator

from ..records import Record
from ..records.errors import RecordError
from .common.registry import Format
from .common.source import STANDARD_STREAM, Source, plain_name


def read(source: Source) -> Iterator[Record]:
    text = source.read()
    if text[:40].count("\0") > 1:
        raise RecordError("this is a binary file, or text that needs --encoding utf-16-le")
    source.repaired("empty files, read as empty documents", count=not text.strip())
    yield Record(text, None if source.path == STANDARD_STREAM else plain_name(source.path).stem)


def read_lines(source: Source) -> Iterator[Record]:
    prefix = "" if source.path == STANDARD_STREAM else f"{plain_name(source.path).stem}:"
    return (Record(line, f"{prefix}{number}") for number, line in source.lines())


FORMAT = Format(read=read, suffixes=(".txt", ".text"))
LINES = Format(read=read_lines, suffixes=FORMAT.suffixes)
