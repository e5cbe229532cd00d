"""Stream the objects of a JSON array, a BioC collection or JSON Lines, and check their fields."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TextIO, TypeVar

from ...records import Record
from ...records.errors import RecordError
from ...records.json_form import Json
from .source import HEAD_BYTES, MAX_RECORD_CHARS, Source, check_text, suffix

T = TypeVar("T")
Parser = Callable[[Source, Json], Record | None]

_COLLECTION_KEYS = ("documents", "PubTator3")
_COLLECTION_START = re.compile(
    r'\{\s*(?:"(?!text")\w+"\s*:\s*(?:"(?:[^"\\]|\\.)*"|[\w.]+|\{[^{}]*\})\s*,\s*)*'
    r'"(?:documents|PubTator3)"\s*:\s*\['
)
_SPACE = re.compile(r"[\s\ufeff]*")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_NAMES = {str: "a string", int: "a whole number", list: "a list", dict: "an object"}

# Python and pandas write NaN for a missing value, which is not JSON.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)
to_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def read_json(source: Source, parse: Parser) -> Iterator[Record]:
    """Make a record of each object in the file."""
    values = _line_values(source) if _is_json_lines(source) else _Scanner(source).values()
    for line, value in values:
        for item in _documents(value):
            yield from source.attempt(line, _parse_object, parse, item)


def write_array(file: TextIO, values: Iterable[Json]) -> None:
    """Write a JSON array with one item to a line."""
    file.write("[")
    for index, value in enumerate(values):
        file.write(f"{',' if index else ''}\n{to_json(value)}")
    file.write("\n]")


def required[T](data: Json, key: str, kind: type[T]) -> T:
    """Give a field that must be there and be of this type."""
    if key not in data:
        raise RecordError(f'"{key}" is missing from {data!r:.80}')
    return checked(data[key], kind, f'"{key}"')


def optional[T](data: Json, key: str, kind: type[T]) -> T:
    """Give a field of this type, or the type's empty value if it is missing or null."""
    return kind() if data.get(key) is None else required(data, key, kind)


def objects(data: Json, key: str) -> list[Json]:
    """Give an optional list of objects."""
    return [checked(item, dict, f'an item of "{key}"') for item in optional(data, key, list)]


def checked[T](value: Any, kind: type[T], what: str) -> T:
    if type(value) is kind:
        return value
    # Spreadsheets and data frames turn whole numbers into 3.0 or "3".
    if kind is int and re.fullmatch(r"-?[0-9]{1,15}(\.0)?", str(value).strip()):
        return int(float(value))  # type: ignore[return-value]
    raise RecordError(f"{what} must be {_NAMES[kind]}, not {value!r:.60}")


def identifier(value: Any) -> str | None:
    """Give an id that may be written as a number."""
    if type(value) is float and value.is_integer():
        value = int(value)
    return None if value is None or value == "" else str(value)


def other_fields(data: Json, *known: str) -> Json:
    return {key: value for key, value in data.items() if key not in known}


def _parse_object(source: Source, parse: Parser, value: Any) -> Record | None:
    return parse(source, checked(value, dict, "a record"))


def _documents(value: Any) -> Iterator[Any]:
    for item in value if isinstance(value, list) else [value]:
        lists = [item.get(key) for key in _COLLECTION_KEYS] if isinstance(item, dict) else []
        inner = [found for found in lists if isinstance(found, list) and "text" not in item]
        yield from inner[0] if inner else [item]


def _is_json_lines(source: Source) -> bool:
    opening = source.opening
    if re.match(r"\[\s*([{\]]|\Z)", opening) or _COLLECTION_START.match(opening):
        return False
    first, newline, _ = opening.partition("\n")
    if suffix(source.path) in (".jsonl", ".ndjson"):
        return first.strip() != "{"
    return not (newline and first.rstrip().endswith(("{", "[", ",")))


def _line_values(source: Source) -> Iterator[tuple[int, Any]]:
    for number, line in source.lines():
        source.line, source.document = number, None
        try:
            value = _DECODER.decode(check_text(line))
            _check_escapes(line, value)
        except (ValueError, RecursionError) as error:
            source.broken(_cause(error))
        else:
            yield number, value


def _check_escapes(raw: str, value: Any) -> None:
    if _ESCAPED_SURROGATE.search(raw):
        try:
            to_json(value).encode()
        except UnicodeEncodeError:
            raise RecordError("a \\u escape is half of a surrogate pair, so not text") from None


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        near = error.doc[max(error.pos - 20, 0) : error.pos + 20]
        return f"not valid JSON ({error.msg.removesuffix(' at')}) near {near!r}"
    return "the JSON is nested too deeply" if isinstance(error, RecursionError) else str(error)


class _Scanner:
    """Decodes one value at a time from a buffer that holds little more than that value."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.file = source.text()
        self.buffer = ""
        self.position = 0
        self.line = 1

    def values(self) -> Iterator[tuple[int, Any]]:
        while first := self._next_character():
            if first == "{" and len(self.buffer) - self.position < HEAD_BYTES:
                self._fill()
            if collection := _COLLECTION_START.match(self.buffer, self.position):
                self._advance(collection.end())
                yield from self._items()
                self._skip_remaining_fields()
            elif first == "[":
                self._advance(self.position + 1)
                yield from self._items()
            else:
                yield from self._checked_value()

    def _items(self) -> Iterator[tuple[int, Any]]:
        while self._next_character() != "]":
            yield from self._checked_value()
            if self._next_character() != "]":
                self._expect(",")
        self._expect("]")

    def _skip_remaining_fields(self) -> None:
        while self._next_character() == ",":
            self._expect(",")
            self._decode()
            self._expect(":")
            self._decode()
        self._expect("}")

    def _checked_value(self) -> Iterator[tuple[int, Any]]:
        line = self.line
        raw, value = self._decode()
        try:
            _check_escapes(check_text(raw), value)
        except RecordError as error:
            self.source.line, self.source.document = line, None
            self.source.broken(str(error))
        else:
            yield line, value

    def _decode(self) -> tuple[str, Any]:
        self._next_character()
        while True:
            try:
                value, end = _DECODER.raw_decode(self.buffer, self.position)
            except json.JSONDecodeError as error:
                cut_short = error.pos > len(self.buffer) - 16 or "Unterminated" in error.msg
                if not (cut_short and self._fill()):
                    self._advance(error.pos)
                    raise self._error(_cause(error)) from None
            except (ValueError, RecursionError) as error:
                raise self._error(_cause(error)) from None
            else:
                raw = self.buffer[self.position : end]
                self._advance(end)
                return raw, value

    def _expect(self, character: str) -> None:
        found = self._next_character()
        if found != character:
            instead = f"found {found!r}" if found else "the file ends"
            raise self._error(f"not valid JSON: expected '{character}', but {instead}")
        self._advance(self.position + 1)

    def _next_character(self) -> str:
        while True:
            space = _SPACE.match(self.buffer, self.position)
            self._advance(space.end() if space else self.position)
            if self.position < len(self.buffer) or not self._fill():
                return self.buffer[self.position : self.position + 1]

    def _advance(self, position: int) -> None:
        self.line += self.buffer.count("\n", self.position, position)
        self.position = position

    def _fill(self) -> bool:
        """Read more, doubling so that a long value is decoded only a few times."""
        pending = len(self.buffer) - self.position
        if pending > MAX_RECORD_CHARS:
            raise self._error(f"the record is over the limit of {MAX_RECORD_CHARS:,} characters")
        more = self.file.read(max(pending, 16 * HEAD_BYTES))
        if more:
            self.buffer, self.position = self.buffer[self.position :] + more, 0
        return bool(more)

    def _error(self, cause: str) -> RecordError:
        self.source.line, self.source.document = self.line, None
        return RecordError(cause)
