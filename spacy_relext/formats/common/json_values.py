"""Take values of the expected type from JSON objects, or say what is there instead."""

import json
import re
from typing import Any

from ...records.errors import RecordError
from ...records.json_form import Json

_NAMES = {str: "a string", int: "a whole number", list: "a list", dict: "an object"}

to_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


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


def first_item(data: Json, key: str) -> Any:
    """Give the first item of a field, or None if the field is no list or is empty."""
    items = data.get(key)
    return items[0] if isinstance(items, list) and items else None


def numbers(value: Any, least: int, what: str) -> list[int]:
    if len(checked(value, list, what)) < least:
        raise RecordError(f"{what} needs {least} whole numbers, not {value!r:.60}")
    return [checked(number, int, f"a number in {what}") for number in value]


def checked[T](value: Any, kind: type[T], what: str) -> T:
    if type(value) is kind:
        return value
    # Spreadsheets and data frames turn whole numbers into 3.0 or "3".
    if kind is int and re.fullmatch(r"-?[0-9]{1,15}(\.0)?", str(value).strip()):
        return int(float(value))  # type: ignore[return-value]
    raise RecordError(f"{what} must be {_NAMES[kind]}, not {value!r:.60}")


def identifier(value: Any) -> str | None:
    """Give an id that may be written as a number, or as a data frame's 4830.0."""
    if type(value) is float and value.is_integer():
        value = int(value)
    elif type(value) is str and value.endswith(".0") and value[:-2].isdecimal() and len(value) > 4:
        value = value[:-2]
    return None if value is None or value == "" else str(value)


def other_fields(data: Json, *known: str) -> Json:
    return {key: value for key, value in data.items() if key not in known}
