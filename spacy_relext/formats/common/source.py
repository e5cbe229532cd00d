"""An input file as readers see it: bytes or lines, and somewhere to report to."""

import gzip
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from ...records import Record
from ...records.errors import RecordError
from .report import BrokenRecord, Cursor, Report

STANDARD_STREAM = Path("-")
MAX_RECORD_CHARS = 100_000_000
HEAD_BYTES = 65_536
NOT_TEXT = "save the file as UTF-8, or name its encoding with --encoding"

Lines = list[tuple[int, str]]
OnError = Callable[[BrokenRecord], None]


class ReportedError(RecordError):
    """An error whose message already gives the place."""


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """The keyword arguments of `read_records` that reach the readers."""

    text_field: str | None = None
    id_field: str | None = None
    relations_file: Path | None = None
    annotator: str | None = None
    encoding: str = "utf-8"
    annotations: bool = True


class Source(Cursor):
    """One input. `stream` and `head`, its first bytes, exist while it is open."""

    stream: BinaryIO
    head: bytes

    def __init__(
        self, path: Path, options: ReadOptions, report: Report, on_error: OnError | None = None
    ) -> None:
        super().__init__("standard input" if path == STANDARD_STREAM else str(path), report)
        self.path = path
        self.options = options
        self.on_error = on_error

    @contextmanager
    def open(self) -> Iterator[Source]:
        with ExitStack() as stack:
            stream: Any = sys.stdin.buffer if self.path == STANDARD_STREAM else None
            stream = stream or stack.enter_context(self.path.open("rb"))
            self.head, self.stream = _peek(stream)
            if self.head.startswith(b"\x1f\x8b"):
                self.head, self.stream = _peek(gzip.GzipFile(fileobj=self.stream))
            yield self

    @contextmanager
    def companion(self, path: Path) -> Iterator[Source]:
        """Open a file that belongs with this one. Its errors name it."""
        other = Source(path, self.options, self.report)
        other.document = self.document
        with other.open():
            try:
                yield other
            except RecordError as error:
                line = f", line {other.line}" if other.line else ""
                raise RecordError(f"{path}{line}: {error}") from None

    @property
    def opening(self) -> str:
        """The first text of the file, by which to recognise it."""
        return self.head.decode(self.options.encoding, "replace").lstrip("\ufeff \t\r\n")

    def text(self, newline: str | None = None) -> TextIO:
        """Undecodable bytes become surrogates, so that `check_text` fails one record only."""
        encoding = "utf-8-sig" if self.options.encoding == "utf-8" else self.options.encoding
        return io.TextIOWrapper(self.stream, encoding, "surrogateescape", newline)

    def read(self, newline: str | None = None) -> str:
        """The whole file, for formats with one document to a file."""
        return check_text(self.text(newline).read(MAX_RECORD_CHARS + 1))

    def raw_lines(self) -> Iterator[tuple[int, str]]:
        """Yield numbered lines, unchecked. One that is too long is cut just past the limit."""
        readline = self.text().readline
        number = 0
        while line := readline(MAX_RECORD_CHARS + 2):
            number += 1
            rest = line
            while rest and rest[-1] != "\n":
                rest = readline(HEAD_BYTES)
            # Joined files have byte order marks in the middle.
            yield number, line.lstrip("\ufeff")

    def lines(self) -> Iterator[tuple[int, str]]:
        """Yield the lines that are not blank, without their ends."""
        for number, line in self.raw_lines():
            if line and not line.isspace():
                yield number, line.rstrip("\n")

    def blocks(self, starts_record: Callable[[str], bool]) -> Iterator[Lines]:
        """Group lines by how a record starts, since files lose and gain blank lines."""
        block: Lines = []
        size = 0
        for numbered in self.lines():
            if block and starts_record(numbered[1]):
                yield block
                block, size = [], 0
            if size <= MAX_RECORD_CHARS:
                block.append(numbered)
                size += len(numbered[1])
        if block:
            yield block

    def attempt(
        self, line: int | None, parse: Callable[..., Record | None], *args: Any
    ) -> list[Record]:
        """Give the record that `parse(self, *args)` makes, or none if it is broken."""
        self.line, self.document = line, None
        try:
            record = parse(self, *args)
        except RecordError as error:
            self.broken(str(error))
            return []
        self.line = line
        return [] if record is None else [record]

    def broken(self, cause: str) -> None:
        """Stop with the place and cause, unless the caller handles broken records."""
        broken = BrokenRecord(self.place, cause.encode(errors="replace").decode())
        if self.on_error is None:
            raise ReportedError(str(broken)) from None
        self.lost("broken records", broken.cause)
        self.on_error(broken)


def check_size(characters: int) -> None:
    if characters > MAX_RECORD_CHARS:
        raise RecordError(f"the record is over the limit of {MAX_RECORD_CHARS:,} characters")


def check_block(lines: Lines) -> Lines:
    check_size(sum(len(line) for _, line in lines))
    return lines


def check_text(text: str) -> str:
    """Refuse text that is too long or that held undecodable bytes."""
    check_size(len(text))
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError as error:
            before = text[max(error.start - 20, 0) : error.start]
            raise RecordError(f"the bytes after {before!r} are not text: {NOT_TEXT}") from None
    return text


def plain_name(path: Path) -> Path:
    """The path without `.gz`."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def suffix(path: Path) -> str:
    return plain_name(path).suffix.lower()


def _peek(stream: Any) -> tuple[bytes, BinaryIO]:
    """Read at least a line without waiting for more from a pipe, and put it back."""
    head = b""
    while len(head) < HEAD_BYTES and b"\n" not in head.lstrip():
        if not (block := stream.read1(HEAD_BYTES)):
            break
        head += block
    return head, io.BufferedReader(_Replay(head, stream), HEAD_BYTES)


class _Replay(io.RawIOBase):
    def __init__(self, head: bytes, rest: Any) -> None:
        self.head = io.BytesIO(head)
        self.rest = rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self.head.readinto(buffer) or self.rest.readinto1(buffer)
