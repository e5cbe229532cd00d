"""The one parser of delimited tables: of texts, of names, and of a hierarchy."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator
from itertools import islice

from .source import MAX_RECORD_CHARS, Source

DELIMITERS = "\t,;|"
# How many lines of titles and comments may stand above the header.
_HEADER_REACH = 20


class Table:
    """Iterates over (line, cells). `header` is the first line that `is_header`, if there is one.

    Without a header, the delimiter is the one that gives most of the first rows one width.
    """

    def __init__(
        self,
        source: Source,
        is_header: Callable[[list[str]], object] = lambda cells: False,
    ) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARS))
        self.source = source
        self.header: list[str] = []
        self._unread = source.raw_lines()
        filled = (line for line in self._unread if line[1].strip(f'{DELIMITERS} "\n'))
        self._ahead = deque(islice(filled, 1))
        self._ahead += islice(self._unread, _HEADER_REACH)
        lines = [line for _, line in self._ahead]
        for index, line in enumerate(lines):
            splits = [(split_rows([line], mark)[0], mark) for mark in DELIMITERS]
            for cells, self.delimiter in sorted(splits, key=lambda split: -len(split[0])):
                if is_header(cells):
                    above = sum(bool(line.strip(f'{DELIMITERS} "\n')) for line in lines[:index])
                    for _ in range(index + 1):
                        source.line = self._ahead.popleft()[0]
                    source.repaired("lines above the header, skipped", count=above)
                    self.header, self.width = cells, len(cells)
                    return
        self.delimiter, self.width = _commonest_split(lines)

    def first_rows(self) -> list[list[str]]:
        """Some of the rows to come, to judge the columns by."""
        rows = split_rows([line for _, line in self._ahead], self.delimiter)
        return [row for row in rows if len(row) == self.width and any(row)]

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        taken: list[tuple[int, str]] = []

        def take() -> str | None:
            if line := self._ahead.popleft() if self._ahead else next(self._unread, None):
                taken.append(line)
            return line and line[1]

        while True:
            taken.clear()
            try:
                lines = iter(take, None)
                reader = csv.reader(
                    lines, delimiter=self.delimiter, strict=True, skipinitialspace=True
                )
                cells, fault = next(reader), None
            except StopIteration:
                return
            except csv.Error as error:
                cells, fault = [], f"a quote is not closed, or is not doubled in a cell ({error})"
            self.source.line, self.source.document = taken[0][0], None
            if fault or len(taken) > 1:
                plain = [line.rstrip("\n").split(self.delimiter) for _, line in taken]
                are_rows = all(len(row) == self.width for row in plain[: 1 if fault else None])
                # Many TSV files have no quoting at all, and a text may start with a quote.
                is_unquoted = are_rows and self.delimiter == "\t" and (fault or self.width > 1)
                if are_rows and not (fault or is_unquoted) and _are_alike(plain, cells):
                    fault = (
                        f"a quote opens a cell that runs to line {taken[-1][0]}, though each of "
                        "its lines looks like a row. Remove the stray quotes, or quote those cells"
                    )
                if fault or is_unquoted:
                    self._ahead.extendleft(reversed(taken[1:]))
                if is_unquoted:
                    cells, fault = plain[0], None
            if fault:
                self.source.broken(fault)
            elif any(map(str.strip, cells)):
                yield taken[0][0], cells


def split_rows(lines: list[str], delimiter: str) -> list[list[str]]:
    """Split some lines leniently, to look at them."""
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    return [[cell.strip() for cell in row] for row in rows]


def _are_alike(rows: list[list[str]], cells: list[str]) -> bool:
    """Whether a column besides the quoted one has the same pattern of digits and letters in all."""
    others = [column for column, cell in enumerate(cells[: len(rows[0])]) if "\n" not in cell]
    return any(len({_pattern(row[column]) for row in rows}) == 1 for column in others[:1])


def _pattern(cell: str) -> str:
    return re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "9", cell))


def _commonest_split(lines: list[str]) -> tuple[str, int]:
    splits: Counter[tuple[str, int]] = Counter()
    first = lines[0] if lines else ""
    for mark in sorted(DELIMITERS, key=lambda mark: (mark != "\t", first.find(mark))):
        splits.update((mark, len(row)) for row in split_rows(lines, mark) if len(row) > 1)
    return max(splits, key=splits.__getitem__, default=("\t", 1))
