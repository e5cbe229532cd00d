"""Group a document's mentions into entities."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from spacy.tokens import Span

from ..doc.plain_tokens import plain_tokens
from ..records import Entity, Mention
from ..records.ids import split_ids
from ..text.abbreviations import defined_abbreviations
from ..text.typography import PlainText


@runtime_checkable
class Grouper(Protocol):
    def __call__(self, text: str, mentions: Sequence[Span]) -> list[Entity]: ...


def group_by_concept(text: str, mentions: Sequence[Span]) -> list[Entity]:
    """Join mentions of one type that share an id or, lacking one, a name or its abbreviation."""
    offsets = [Mention(span.start_char, span.end_char) for span in mentions]
    plain = plain_tokens(mentions[0].doc).plain if mentions else PlainText(text)
    places = [(s, e) for s, e in plain.to_plain([(m.start, m.end) for m in offsets]).tolist()]
    long_forms = defined_abbreviations(plain.text, places)
    names = [plain.text[start:end] for start, end in places]
    keys = [
        (span.label_, " ".join(long_forms.get(name, name).casefold().split()))
        for span, name in zip(mentions, names, strict=True)
    ]
    ids = [split_ids(span.kb_id_) for span in mentions]
    ids_of_name = {key: found for key, found in zip(keys[::-1], ids[::-1], strict=True) if found}
    entities: dict[tuple[str, str | None, str | None], Entity] = {}
    for mention, (label, name), own_ids in zip(offsets, keys, ids, strict=True):
        for kb_id in own_ids or ids_of_name.get((label, name)) or [None]:
            key = label, kb_id, None if kb_id else name
            entities.setdefault(key, Entity(label, [], kb_id)).mentions.append(mention)
    return list(entities.values())


def group_by_mention(text: str, mentions: Sequence[Span]) -> list[Entity]:
    """Make each mention an entity of its own."""
    return [
        Entity(span.label_, [Mention(span.start_char, span.end_char)], kb_id)
        for span in mentions
        for kb_id in split_ids(span.kb_id_) or [None]
    ]


def make_concept_grouper() -> Grouper:
    return group_by_concept


def make_mention_grouper() -> Grouper:
    return group_by_mention
