"""TACRED, OpenNRE and FewRel: a sentence and one pair of entities in each object."""

from typing import Any

from ..records import Entity, Mention, Record
from ..records.errors import RecordError
from ..records.json_form import Json
from .common.builder import GENERIC_ENTITY
from .common.json_files import json_format
from .common.json_values import checked, identifier, numbers, optional, required
from .common.offsets import locate
from .common.pair_rows import PairRow
from .common.shapes import occurrences, stretch
from .common.source import Source
from .common.tokenized import TokenizedText


def parse(source: Source, data: Json) -> Record:
    source.document = identifier(data.get("id"))
    key = next((key for key in ("token", "tokens") if key in data), None)
    tokens = TokenizedText(source, [required(data, key, list)]) if key else None
    row = PairRow(tokens.text if tokens else required(data, "text", str), source.document)
    if not source.options.annotations:
        return row
    if tokens and "subj_start" in data:
        head, tail = _tacred(tokens, data, "subj"), _tacred(tokens, data, "obj")
    elif tokens and isinstance(data.get("h"), list):
        head, tail = (_fewrel(tokens, required(data, side, list)) for side in "ht")
    else:
        head, tail = (_opennre(source, tokens, row.text, required(data, s, dict)) for s in "ht")
    return row.relate(head, tail, identifier(data.get("relation", data.get("label"))), {})


def _tacred(tokens: TokenizedText, data: Json, side: str) -> Entity:
    """The end is inclusive."""
    first, last = required(data, f"{side}_start", int), required(data, f"{side}_end", int)
    return _entity(optional(data, f"{side}_type", str), [tokens.mention(first, last + 1)])


def _fewrel(tokens: TokenizedText, argument: list[Any]) -> Entity:
    """A name, an id, and the tokens of each mention."""
    if len(argument) != 3:
        raise RecordError(f"an argument needs a name, an id and tokens, not {argument!r:.60}")
    places = [numbers(place, 1, "a mention") for place in checked(argument[2], list, "mentions")]
    return _entity("", [tokens.mention(min(p), max(p) + 1) for p in places], argument[1])


def _opennre(source: Source, tokens: TokenizedText | None, text: str, argument: Json) -> Entity:
    """The end is exclusive, and counts characters where there are no tokens."""
    name = optional(argument, "name", str)
    if "pos" not in argument:
        mentions = occurrences(text, name)
        source.lost("names that the text lacks", name, count=not mentions)
        return _entity(optional(argument, "type", str), [*mentions], argument.get("id"))
    start, end = numbers(argument["pos"], 2, '"pos"')[:2]
    found = (
        tokens.mention(start, end) if tokens else locate(source, text, stretch(start, end, name))
    )
    return _entity(optional(argument, "type", str), [found], argument.get("id"))


def _entity(label: str, mentions: list[Mention | None], id: Any = None) -> Entity:
    return Entity(label or GENERIC_ENTITY, list(filter(None, mentions)), identifier(id))


def _is_pair(data: Json) -> bool:
    has_tokens = "token" in data or "tokens" in data
    return ("subj_start" in data and has_tokens) or isinstance(data.get("h"), dict | list)


FORMAT = json_format(parse, _is_pair)
