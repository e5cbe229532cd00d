"""The shapes that most annotation takes: spans joined by links, and names without offsets.

Formats pass generators, which are left unread when only the text is wanted.
"""

import re
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from ...records import Mention, Record
from ...records.json_form import Json
from .builder import Builder
from .offsets import Quote, in_code_points
from .source import Source


class Span(NamedTuple):
    """A mention, with the key by which links name it."""

    key: Hashable
    label: str | None
    quote: Quote
    id: str | None = None
    meta: Json | None = None


class Link(NamedTuple):
    head: Hashable
    tail: Hashable
    label: str | None
    meta: Json | None = None


class Name(NamedTuple):
    text: str
    label: str | None = None


def stretch(start: int, end: int, quoted: str | None = None) -> Quote:
    return Quote(((start, end),), quoted or None)


def from_spans(
    source: Source, record: Record, spans: Iterable[Span], links: Iterable[Link] | None
) -> Record:
    """Make each span an entity. Without `links`, the relations are not annotated."""
    if not source.options.annotations:
        return record
    builder, listed = Builder(source, record), list(spans)
    quotes = in_code_points(source, record.text, [span.quote for span in listed])
    indices: dict[Hashable, int] = {}
    for span, quote in zip(listed, quotes, strict=True):
        indices.setdefault(span.key, builder.add_mention(span.label, quote, span.id, span.meta))
    for head, tail, label, meta in links or ():
        if head in indices and tail in indices:
            builder.relate(indices[head], indices[tail], label, meta=meta or {})
        else:
            source.lost("relations whose argument is not defined", f"{head} to {tail}")
    builder.finish()
    record.relations = None if links is None else record.relations
    return record


def from_names(
    source: Source,
    record: Record,
    names: Iterable[Name],
    triples: Iterable[tuple[Name, str | None, Name]] | None,
) -> Record:
    """Make each name an entity, whose mentions are the places where the text has it."""
    if not source.options.annotations:
        return record
    builder, listed = Builder(source, record), list(triples or ())
    names = [*names, *(name for head, _, tail in listed for name in (head, tail))]
    found = {name.text: occurrences(record.text, name.text) for name in names}
    places = {mention for mentions in found.values() for mention in mentions}
    nested, reach = set(), 0
    for mention in sorted(places, key=lambda mention: (mention.start, -mention.end)):
        if mention.end <= reach:
            nested.add(mention)
        reach = max(reach, mention.end)
    # Names that differ only in case or spacing have the same mentions, and are one entity.
    keys = {text: tuple(mentions) or text for text, mentions in found.items()}
    indices: dict[object, int] = {}
    for text, label in sorted(names, key=lambda name: not name.label):
        if (keys[text], label) not in indices:
            index = builder.add_entity(builder.entity_label(label), None)
            indices[keys[text], label] = index
            indices.setdefault((keys[text], None), index)
            # "cancer" does not mean the end of "lung cancer", unless it stands nowhere else.
            for mention in [m for m in found[text] if m not in nested] or found[text]:
                builder.extend_entity(index, mention)
            source.lost("names that the text lacks", text, count=not found[text])
    for head, label, tail in listed:
        builder.relate(
            indices[keys[head.text], head.label], indices[keys[tail.text], tail.label], label
        )
    builder.finish()
    record.relations = None if triples is None else record.relations
    return record


def occurrences(text: str, name: str) -> list[Mention]:
    """Find a name as whole words, or else in another case, or else inside words."""
    words = r"\s+".join(map(re.escape, name.split()))
    for pattern in (rf"(?<!\w){words}(?!\w)", rf"(?i)(?<!\w){words}(?!\w)", rf"(?i){words}"):
        if found := [Mention(*match.span()) for match in re.finditer(pattern, text) if words]:
            return found
    return []
