"""Stream the objects of JSON Lines, a JSON array or a collection such as BioC's, and write them."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, TextIO

from ...records import Record
from ...records.errors import RecordError
from ...records.json_form import Json
from .json_values import checked, to_json
from .registry import Format
from .source import MAX_DEPTH, Source, check_size, suffix

Parser = Callable[[Source, Json], Record | None]

SUFFIXES = (".json", ".jsonl", ".ndjson")
# The keys that lead to a collection's list of documents.
_COLLECTIONS = (("documents",), ("PubTator3",), ("projects", "documents"), ("resultList", "result"))
_TEXT_KEYS = frozenset({"text", "tokens", "token"})
_PIECE = 262_144
_TOO_DEEP = f"the JSON is nested too deeply: the limit is {MAX_DEPTH} levels"
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_ESCAPES = re.compile(r"(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)")
# Python and pandas write NaN for a missing value, which is not JSON.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)
_NAN = re.compile(r'((?<=[^\\\s,:\[{])": ?)(?:NaN|-?Infinity)')


def json_format(parse: Parser, owns: Callable[[Json], object], **details: Any) -> Format:
    """Describe a format whose records are JSON objects, in any of JSON's containers."""
    details.setdefault("suffixes", SUFFIXES)
    return Format(read=partial(read_json, parse=parse), parse=parse, owns=owns, **details)


def is_json(source: Source) -> bool:
    return bool(re.match(r'(\[\s*)?\{\s*("[^"\n]*"\s*:|\Z)', source.opening))


def read_json(source: Source, parse: Parser) -> Iterator[Record]:
    """Make a record of each object in the file."""

    def parse_object(source: Source, value: Any) -> Record | None:
        return parse(source, checked(value, dict, "a record"))

    for line, value in _line_values(source) if _is_json_lines(source) else _streamed(source):
        source.line, source.document = line, None
        for item in _documents(value):
            yield from source.attempt(line, parse_object, item)


def write_array(file: TextIO, values: Iterable[Json]) -> None:
    """Write a JSON array with one item to a line."""
    file.write("[")
    for index, value in enumerate(values):
        file.write(f"{',' if index else ''}\n{to_json(value)}")
    file.write("\n]")


def _documents(value: Any, keys: tuple[str, ...] = ()) -> list[Any]:
    """The documents in a value that is a list, a collection, or itself a document."""
    if isinstance(value, list):
        return [found for item in value for found in _documents(item, keys)]
    if isinstance(value, dict) and "text" not in value:
        for key in (path[len(keys)] for path in _COLLECTIONS if path[:-1][: len(keys)] == keys):
            if isinstance(value.get(key), list | dict):
                return _documents(value[key], (*keys, key))
        if not keys and value and all(_is_examples(items) for items in value.values()):
            return _grouped(value)
    return [value]


def _is_examples(items: Any) -> bool:
    first = items[0] if isinstance(items, list) and items else None
    return isinstance(first, dict) and "offset" not in first and not _TEXT_KEYS.isdisjoint(first)


def _grouped(groups: Json) -> list[Any]:
    """FewRel lists its examples under their label. Other keys name splits, which must not mix."""
    if all(isinstance(items[0].get("h"), list) for items in groups.values()):
        labelled = ((label, item) for label, items in groups.items() for item in items)
        return [{"relation": label} | checked(item, dict, "an example") for label, item in labelled]
    if len(groups) > 1:
        raise RecordError(
            f"the file holds several lists of records, {list(groups)!r:.80}. "
            "Save each in a file of its own"
        )
    return next(iter(groups.values()))


def _is_json_lines(source: Source) -> bool:
    first = source.opening.partition("\n")[0].strip()
    try:
        return isinstance(_decode(first), dict)
    except ValueError:
        is_opener = first.startswith("[") or first == "{" or first.endswith('"documents": [')
        return suffix(source.path) in SUFFIXES[1:] and not is_opener


def _line_values(source: Source) -> Iterator[tuple[int, Any]]:
    for number, line in source.lines():
        source.document = None
        try:
            value = _decode(line)
        except ValueError as error:
            source.broken(str(error))
        else:
            yield number, value


def _decode(line: str) -> Any:
    try:
        value = _DECODER.decode(line)
        if _ESCAPED_SURROGATE.search(line):
            to_json(value).encode()
    except json.JSONDecodeError as error:
        near = line[max(error.pos - 20, 0) : error.pos + 20]
        raise RecordError(
            f"not valid JSON ({error.msg.removesuffix(' at')}) near {near!r}"
        ) from None
    except UnicodeEncodeError:
        raise RecordError("a \\u escape is half of a surrogate pair, so not text") from None
    except RecursionError:
        raise RecordError(_TOO_DEEP) from None
    level = [value] if line.count("[") + line.count("{") > MAX_DEPTH else []
    for _ in range(MAX_DEPTH):
        inner = (v.values() if type(v) is dict else v for v in level if type(v) in (dict, list))
        if not (level := [item for items in inner for item in items if type(item) in (dict, list)]):
            return value
    raise RecordError(_TOO_DEEP)


def _streamed(source: Source) -> Iterator[tuple[int, Any]]:
    """Build values from the parser's events, and hand over each document as soon as it is whole."""
    # For each open value: its parent, its key there, the keys that lead to it, and its line.
    stack: list[tuple[Any, Any, tuple[str, ...], int]] = []
    current: Any = None
    key: Any = None
    keys: tuple[str, ...] = ()
    size = 0
    for line, length, events in _events(source):
        check_size(size := size + length)
        for event, value in events:
            start = line
            if event == "map_key":
                key = value
                continue
            if event in ("start_map", "start_array"):
                stack.append((current, key, keys, line))
                if len(stack) > MAX_DEPTH:
                    raise RecordError(_TOO_DEEP)
                if type(current) is dict:
                    keys = (*keys, "text" if "text" in current else key)
                current = {} if event == "start_map" else []
                continue
            if event in ("end_map", "end_array"):
                value = current
                current, key, keys, start = stack.pop()
            elif event == "number" and type(value) is not int:
                value = float(value)
            if type(current) is dict:
                current[key] = value
            elif keys and keys not in _COLLECTIONS:
                current.append(value)
            else:
                size = 0
                yield start, value


def _whole_character(source: Source, escape: re.Match[str]) -> str:
    """The parser would join half of a surrogate pair with whatever escape follows it."""
    source.repaired("halves of surrogate pairs, read as U+FFFD", count=bool(escape[1]))
    return "\ufffd" if escape[1] else escape[0]


def _events(source: Source) -> Iterator[tuple[int, int, list[tuple[str, Any]]]]:
    """Feed the parser line by line, since it does not count lines. Yield each line's events."""
    import ijson

    events = ijson.sendable_list()
    parser = ijson.basic_parse_coro(events, multiple_values=True)
    rest, number = "", 1
    try:
        for number, piece in source.pieces(_PIECE):
            # A long line is cut after a comma, so that no NaN is cut in two.
            end = piece.rfind(",") + 1 if len(piece) == _PIECE else len(piece)
            text, rest = rest + piece[:end], piece[end:]
            if "NaN" in text or "Infinity" in text:
                text = _NAN.sub(r"\1null", text)
            source.line, source.document = number, None
            if _ESCAPED_SURROGATE.search(text):
                text = _ESCAPES.sub(partial(_whole_character, source), text)
            if text:
                parser.send(text.encode())
            yield number, len(text), events
            events.clear()
        if source.opening:
            parser.send(f"{rest} ".encode())
            parser.close()
        yield number, 0, events
    except ijson.JSONError as error:
        yield number, 0, events
        source.line, source.document = number, None
        cause = str(error).partition("\n")[0].replace("premature EOF", "the file ends too early")
        raise RecordError(f"not valid JSON ({cause.rstrip('.')})") from None
