"""An input file as readers see it: bytes or lines, and somewhere to report to."""

import gzip
import io
import sys
import zlib
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TextIO

from ...records import Record
from ...records.errors import RecordError
from .report import BrokenRecord, Cursor, Report

STANDARD_STREAM = Path("-")
MAX_RECORD_CHARS = 100_000_000
MAX_DEPTH = 100
HEAD_BYTES = 65_536

Lines = list[tuple[int, str]]
OnError = Callable[[BrokenRecord], None]


class ReportedError(RecordError):
    """An error whose message already gives the place."""


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """The keyword arguments of `read_records` that reach the readers."""

    text_field: str | None = None
    id_field: str | None = None
    pair_fields: str | None = None
    relations_file: Path | None = None
    annotator: str | None = None
    encoding: str = "utf-8"
    annotations: bool = True
    references: bool = True
    superseded: dict[str, bytes] | None = None


class Source(Cursor):
    """One input. `stream`, its first bytes `head` and its `encoding` exist while it is open."""

    def __init__(
        self,
        path: Path,
        options: ReadOptions | None = None,
        report: Report | None = None,
        on_error: OnError | None = None,
    ) -> None:
        name = "standard input" if path == STANDARD_STREAM else str(path)
        super().__init__(name, report or Report())
        self.path = path
        self.options = options or ReadOptions()
        self.on_error = on_error
        self.annotators: set[str] = set()
        self._lines_read = 0

    @contextmanager
    def open(self) -> Iterator[Source]:
        with ExitStack() as stack:
            stream: Any = sys.stdin.buffer if self.path == STANDARD_STREAM else None
            stream = stream or stack.enter_context(self.path.open("rb", HEAD_BYTES))
            stream = stream if hasattr(stream, "peek") else io.BufferedReader(stream)
            if stream.peek().startswith(b"\x1f\x8b"):
                stream = io.BufferedReader(gzip.GzipFile(fileobj=stream), HEAD_BYTES)
            self.stream, self.head = stream, stream.peek()
            is_marked = self.head.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
            self.encoding = "utf-16" if is_marked else self.options.encoding
            yield self

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Give its place to a fault that no single record explains. It ends the file."""
        try:
            yield
        except ReportedError:
            raise
        except RecordError as error:
            self.broken(str(error))
        except UnicodeDecodeError as error:
            self.line = self._lines_read + len(error.object[: error.start + 1].splitlines())
            self.document = None
            self.broken(
                f"not {self.encoding.upper()}, so the file is read no further. Save it as UTF-8, "
                "or name its encoding, as in --encoding cp1252"
            )
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            self.broken(f"the gzip file is damaged or cut short ({error})")
        except (PermissionError, FileNotFoundError, IsADirectoryError) as error:
            self.broken(f"cannot open it ({error.strerror})")

    @contextmanager
    def companion(self, path: Path) -> Iterator[Source]:
        """Open a file that belongs with this one. Its errors name it."""

        def fail(broken: BrokenRecord) -> None:
            raise RecordError(f"{replace(broken.place, document=None)}: {broken.cause}") from None

        other = Source(path, self.options, self.report, fail)
        other.document = self.document
        with other.reporting(), other.open():
            yield other

    @cached_property
    def opening(self) -> str:
        """The first text of the file, by which to recognise it."""
        text = self.head.decode(self.encoding, "replace").lstrip("\ufeff \t\r\n")
        return text.replace("\r\n", "\n").replace("\r", "\n")

    def text(self, newline: str | None = None) -> TextIO:
        # Held here, since a wrapper closes the stream when it is dropped.
        self._text = io.TextIOWrapper(self.stream, self.encoding, newline=newline)
        return self._text

    def read(self, newline: str | None = None) -> str:
        """The whole file, for formats with one document to a file."""
        text = self.text(newline).read(MAX_RECORD_CHARS + 1)
        check_size(len(text))
        return text.removeprefix("\ufeff")

    def pieces(self, size: int) -> Iterator[tuple[int, str]]:
        """Yield numbered lines with their ends. One that is longer than `size` comes in pieces."""
        for piece in iter(partial(self.text().readline, size), ""):
            # Joined files have byte order marks in the middle.
            yield self._lines_read + 1, piece.removeprefix("\ufeff")
            self._lines_read += piece[-1] == "\n"

    def raw_lines(self) -> Iterator[tuple[int, str]]:
        for number, line in self.pieces(MAX_RECORD_CHARS + 1):
            if len(line) >= MAX_RECORD_CHARS:
                self.line = number
                check_size(len(line) + 1)
            yield number, line

    def lines(self) -> Iterator[tuple[int, str]]:
        """Yield the numbered lines that are not blank, without their ends. `line` follows."""
        for number, line in self.raw_lines():
            if line.strip():
                self.line = number
                yield number, line.rstrip("\n")

    def blocks(self, starts_record: Callable[[str], object]) -> Iterator[Lines]:
        """Group lines by how a record starts, since files lose and gain blank lines."""
        block: Lines = []
        size = 0
        for numbered in self.lines():
            if block and starts_record(numbered[1]):
                yield block
                block, size = [], 0
            block.append(numbered)
            if (size := size + len(numbered[1])) > MAX_RECORD_CHARS:
                self.line, self.document = block[0][0], None
                check_size(size)
        if block:
            yield block

    def is_by_annotator(self, *names: object) -> bool:
        """Whether to read the work of someone with these names, such as an id and an address."""
        if not self.options.annotator:
            return True
        known = {str(name).lower() for name in names if name is not None}
        self.annotators |= known
        return str(self.options.annotator).lower() in known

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
        self.on_error(broken)
        self.lost("broken records", broken.cause)


def check_size(characters: int) -> None:
    if characters > MAX_RECORD_CHARS:
        raise RecordError(f"the record is over the limit of {MAX_RECORD_CHARS:,} characters")


def plain_name(path: Path) -> Path:
    """The path without `.gz`."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def suffix(path: Path) -> str:
    return plain_name(path).suffix.lower()
