"""Make a BioC document, in its JSON form, of a record."""

from bisect import bisect_right

from ...records import Mention, Passage, Record
from ...records.json_form import Json
from ..common.concepts import mentions_with_ids, report_merged_entities, written_ids
from ..common.json_values import to_json
from ..common.mention_level import shown_mentions
from ..common.target import Target, written_label
from .document import ARGUMENT_KEYS, ID_KEYS, RELATION_LABEL_KEYS, separator_after
from .passages import MAX_GAP, filler

COLLECTION = {"source": "spacy-relext", "date": "", "key": "BioC.key"}

_ENTITY_KEYS = ("type", "identifier", "compositerole")
_RELATION_KEYS = (*RELATION_LABEL_KEYS[:-1], *ARGUMENT_KEYS[0], "score", "symmetric")


def document(record: Record, target: Target) -> Json:
    target.cannot_hold(record, "evidence partial unannotated")
    report_merged_entities(record, target)
    entities, ids = record.entities or [], written_ids(record)
    stretches = _stretches(record, target)
    passages: list[Json] = [
        {
            "offset": stretch.start,
            "infons": {"type": stretch.kind} if stretch.kind else {},
            "text": record.text[stretch.start : stretch.end],
            "sentences": [],
            "annotations": [],
            "relations": [],
        }
        for stretch in stretches
    ]
    starts = [stretch.start for stretch in stretches]
    references: dict[tuple[int, Mention], str] = {}
    for number, (mention, label, id, owners) in enumerate(mentions_with_ids(record, ids)):
        pieces = mention.fragments or ((mention.start, mention.end),)
        infons = {"type": label} | ({} if id == "-" else {"identifier": id})
        reserved = _ENTITY_KEYS + (ID_KEYS if id == "-" else ())
        passages[max(bisect_right(starts, mention.start) - 1, 0)]["annotations"].append(
            {
                "id": str(number),
                "infons": infons | _infons(entities[owners[0]].meta, reserved, target),
                "text": " ".join(record.text[start:end] for start, end in pieces),
                "locations": [{"offset": start, "length": end - start} for start, end in pieces],
            }
        )
        references |= {(owner, mention): str(number) for owner in owners}
    relations = []
    for number, relation in enumerate(record.relations or ()):
        arguments = dict(zip(ARGUMENT_KEYS[0], (relation.head, relation.tail), strict=True))
        infons = {"type": written_label(relation)}
        infons |= {role: f"{entities[i].label}|{ids[i]}" for role, i in arguments.items()}
        infons |= {} if relation.score is None else {"score": str(relation.score)}
        infons |= {"symmetric": "true"} if relation.symmetric else {}
        shown = shown_mentions(entities, relation) or ()
        nodes = [
            {"refid": references[index, entities[index].mentions[which]], "role": role}
            for (role, index), which in zip(arguments.items(), shown, strict=False)
        ]
        infons |= _infons(relation.meta, _RELATION_KEYS, target)
        relations.append({"id": f"R{number}", "infons": infons, "nodes": nodes})
    return {
        "id": target.document,
        "infons": _infons(record.meta, (), target),
        "passages": passages,
        "annotations": [],
        "relations": relations,
    }


def _infons(meta: Json, reserved: tuple[str, ...], target: Target) -> dict[str, str]:
    infons = {}
    for key, value in meta.items():
        if key.lower() in reserved:
            target.lost("meta whose name BioC uses for something else", key)
        else:
            infons[key] = value if isinstance(value, str) else to_json(value)
            target.repaired("meta values, written as JSON text", key, count=infons[key] != value)
    return infons


def _stretches(record: Record, target: Target) -> list[Passage]:
    """The passages, and untyped ones for any text between them that reading would not restore."""
    stretches: list[Passage] = []
    end = 0
    for passage in sorted(record.passages, key=lambda passage: (passage.start, passage.end)):
        if passage.start < end or passage.start == passage.end:
            target.lost("passages that are empty or overlap another", passage.kind)
            continue
        gap = record.text[end : passage.start]
        separator = separator_after([stretch.kind for stretch in stretches[:2]])
        if gap != filler(separator, len(gap)) or len(gap) > (MAX_GAP if stretches else 1):
            stretches.append(Passage(end, passage.start, ""))
        stretches.append(passage)
        end = passage.end
    if end < len(record.text) or not stretches:
        stretches.append(Passage(end, len(record.text), ""))
    return stretches
