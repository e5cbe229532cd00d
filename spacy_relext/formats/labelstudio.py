"""Label Studio's JSON: exported annotations are read, and pre-annotations are written."""

import re
from collections.abc import Iterable, Iterator
from typing import Any
from xml.sax.saxutils import quoteattr

from ..records import Record
from ..records.errors import RecordError
from ..records.json_form import Json
from .common.builder import GENERIC_ENTITY, GENERIC_RELATION, Builder, as_score
from .common.fields import id_field, join_passages, text_fields
from .common.json_files import json_format, write_array
from .common.json_values import (
    identifier,
    objects,
    optional,
    other_fields,
    required,
)
from .common.mention_level import spans_and_arrows
from .common.offsets import Quote, fit_count, in_code_points, recount
from .common.source import Source
from .common.target import Target, written_label

# A region's free-text note holds the entity's id after this prefix.
_ID_NOTE = "id: "
_LINK = re.compile(r"(https?://|s3://|gs://|azure-blob://|/data/)\S+")
_SPAN_KEYS = ("start", "end", "text")
_CONFIG = """<View>
  <Relations>
{relations}  </Relations>
  <Labels name="label" toName="text">
{types}  </Labels>
  <Text name="text" value="$text"/>
</View>
"""

# The results that share a region's id: its labels, and any choices or text about it.
Region = list[Json]


def parse(source: Source, task: Json) -> Record:
    if "result" in task and "task" in task:
        # Cloud storage has a file for each annotation, with the task inside.
        task = required(task, "task", dict) | {"annotations": [task]}
    source.document = identifier(task.get("id"))
    if "data" not in task and "annotation_id" in task:
        raise RecordError("this is a JSON-MIN export, which has no relations. Export JSON instead")
    data = required(task, "data", dict)
    id_name = id_field(data, source.options)
    source.document = identifier(data.get(id_name or "")) or source.document
    annotation = _chosen_annotation(source, task) if source.options.annotations else None
    results = objects(annotation or {}, "result")
    regions = _regions(results)
    fields, quotes = _text_and_quotes(source, data, regions)
    text, passages = join_passages([(name, optional(data, name, str)) for name in fields])
    meta = other_fields(data, *fields, id_name or "")
    record = Record(text, source.document, passages=passages if len(fields) > 1 else [], meta=meta)
    if annotation is None:
        return record
    builder = Builder(source, record)
    indices = {id: _add_region(builder, region, quotes[id]) for id, region in regions.items()}
    for result in results:
        if result.get("type") == "relation":
            _add_arrow(builder, result, indices)
        elif "start" not in optional(result, "value", dict):
            meta[str(result.get("from_name"))] = _answer(result)
    return builder.finish()


def _chosen_annotation(source: Source, task: Json) -> Json | None:
    """The one marked as ground truth, or else the one that was updated last."""
    annotations = objects(task, "annotations" if "annotations" in task else "completions")
    done = [a for a in annotations if not (a.get("was_cancelled") or a.get("skipped"))]
    source.lost("cancelled annotations", count=len(annotations) - len(done))
    done = [a for a in done if source.is_by_annotator(*_names(a.get("completed_by")))]
    if not done:
        unread = any(task.get(key) for key in ("drafts", "predictions"))
        source.lost("drafts and predictions of tasks without an annotation", count=unread)
        source.repaired("tasks without an annotation, read as bare text")
        return None
    source.lost(
        "annotations besides the ground truth or the latest (choose with --annotator)",
        count=len(done) - 1,
    )
    return max(
        reversed(done),
        key=lambda a: (
            bool(a.get("ground_truth")),
            str(a.get("updated_at") or a.get("created_at")),
        ),
    )


def _names(annotator: Any) -> list[Any]:
    return [annotator.get("id"), annotator.get("email")] if type(annotator) is dict else [annotator]


def _regions(results: list[Json]) -> dict[str, Region]:
    regions: dict[str, Region] = {}
    for number, result in enumerate(results):
        value = optional(result, "value", dict)
        if "startOffset" in value:
            raise RecordError(
                f'"{result.get("type")}" regions are places in HTML or dialogue, not in plain '
                "text. Only regions of a <Text> tag can be read"
            )
        if "start" in value:
            id = identifier(result.get("id")) or f"result {number}"
            # Imported annotations sometimes give several regions one id.
            if id in regions and _quote(regions[id]).pieces != _quote([result]).pieces:
                id = f"result {number}"
            regions.setdefault(id, []).append(result)
    return regions


def _quote(region: Region) -> Quote:
    value = region[0]["value"]
    labelled = (result["value"].get("text") for result in region)
    quoted = next((text for text in labelled if isinstance(text, str)), None)
    return Quote(((required(value, "start", int), required(value, "end", int)),), quoted or None)


def _text_and_quotes(
    source: Source, data: Json, regions: dict[str, Region]
) -> tuple[list[str], dict[str, Quote]]:
    """Name the fields that were shown, and place each region in their joined text."""
    by_tag: dict[str, dict[str, Quote]] = {}
    for id, region in regions.items():
        by_tag.setdefault(str(region[0].get("to_name")), {})[id] = _quote(region)
    by_field: dict[str, dict[str, Quote]] = {}
    for tag, quotes in by_tag.items():
        by_field.setdefault(_shown_field(source, data, tag, list(quotes.values())), {}).update(
            quotes
        )
    asked = text_fields(data, source.options) if source.options.text_field else []
    fields = asked or [name for name in data if name in by_field] or _likely_fields(source, data)
    placed: dict[str, Quote] = {}
    start = 0
    for name in fields:
        text, quotes = optional(data, name, str), by_field.get(name, {})
        if _LINK.fullmatch(text) and not fit_count(text, list(quotes.values())):
            raise RecordError(f'"{name}" links to the text, and the export lacks it: {text:.80}')
        counted = in_code_points(source, text, list(quotes.values()))
        placed |= {id: quote.shifted(start) for id, quote in zip(quotes, counted, strict=True)}
        start += len(text) + bool(text)
    return fields, placed


def _shown_field(source: Source, data: Json, tag: str, quotes: list[Quote]) -> str:
    """The export does not say which field a tag showed, so the regions' text decides."""
    names = text_fields(data, source.options) if source.options.text_field else list(data)
    texts = {name: data[name] for name in names if isinstance(data[name], str)}
    ranks = {
        name: (fit_count(text, recount(text, quotes)[0]), name == tag, name == "text")
        for name, text in texts.items()
    }
    best = max(ranks, key=ranks.__getitem__, default=None)
    return best if best and any(ranks[best]) else _likely_fields(source, data)[0]


def _likely_fields(source: Source, data: Json) -> list[str]:
    strings = [name for name, value in data.items() if isinstance(value, str) and name != "id"]
    if len(strings) == 1 and not source.options.text_field:
        return strings
    return text_fields(data, source.options)


def _add_region(builder: Builder, region: Region, quote: Quote) -> int:
    """Add an entity for each of a region's labels. Arrows join the first."""
    labels = [
        str(label) for result in region for label in optional(result["value"], "labels", list)
    ]
    meta = {str(r.get("from_name")): _answer(r) for r in region if "labels" not in r["value"]}
    notes = [str(note) for note in optional(optional(region[0], "meta", dict), "text", list)]
    ids = [note.removeprefix(_ID_NOTE) for note in notes if note.startswith(_ID_NOTE)]
    if others := [note for note in notes if not note.startswith(_ID_NOTE)]:
        meta["notes"] = others
    if not labels:
        paths = [path for r in region for path in optional(r["value"], "taxonomy", list)]
        labels = [str(path[-1]) for path in paths if isinstance(path, list) and path]
    first, *rest = dict.fromkeys(labels) or [""]
    index = builder.add_mention(first, quote, ids[0] if ids else None, meta)
    for label in rest:
        builder.add_mention(label, quote)
    return index


def _answer(result: Json) -> Any:
    value = optional(result, "value", dict)
    key = "text" if result.get("type") == "textarea" else str(result.get("type"))
    return value.get(key, other_fields(value, *_SPAN_KEYS))


def _add_arrow(builder: Builder, arrow: Json, indices: dict[str, int]) -> None:
    ends = [str(arrow.get("from_id")), str(arrow.get("to_id"))]
    direction = (optional(arrow, "direction", str) or "right").lower()
    if direction not in ("right", "left", "bi"):
        raise RecordError(f'an arrow\'s "direction" must be right, left or bi, not {direction!r}')
    if not all(end in indices for end in ends):
        builder.cursor.lost("relations whose argument is not defined", " to ".join(ends))
        return
    head, tail = (indices[end] for end in (reversed(ends) if direction == "left" else ends))
    score = as_score(arrow.get("score"))
    for label in optional(arrow, "labels", list) or [None]:
        builder.relate(head, tail, identifier(label), score=score, symmetric=direction == "bi")


def write(records: Iterable[Record], target: Target) -> None:
    types: set[str] = set()
    labels: set[str] = set()

    def tasks() -> Iterator[Json]:
        for record in records:
            types.update(entity.label for entity in record.entities or ())
            labels.update(map(written_label, record.relations or ()))
            yield _task(record, target)

    with target.text() as file:
        write_array(file, tasks())
        file.write("\n")
    target.beside[".config.xml"] = _CONFIG.format(
        relations="".join(
            f"    <Relation value={quoteattr(name)}/>\n"
            for name in sorted(labels or [GENERIC_RELATION])
        ),
        types="".join(
            f"    <Label value={quoteattr(name)}/>\n" for name in sorted(types or [GENERIC_ENTITY])
        ),
    )


def _task(record: Record, target: Target) -> Json:
    target.cannot_hold(record, "evidence gaps passages partial entity_meta relation_meta")
    own = {"text": record.text} | ({"id": record.id} if record.id else {})
    target.lost('meta called "text" or "id"', count=len(own.keys() & record.meta.keys()))
    task: Json = {"data": own | other_fields(record.meta, *own)}
    if record.entities is not None:
        task["predictions"] = [
            {"model_version": "spacy-relext", "result": _results(record, target)}
        ]
    return task


def _results(record: Record, target: Target) -> list[Json]:
    spans, arrows = spans_and_arrows(record, target)
    regions = []
    for index, (entity, mention) in enumerate(spans):
        quoted = record.text[mention.start : mention.end]
        value = {"start": mention.start, "end": mention.end, "text": quoted}
        region: Json = {"id": f"m{index}", "from_name": "label", "to_name": "text"}
        region |= {"type": "labels", "value": value | {"labels": [entity.label]}}
        regions.append(region | ({"meta": {"text": [_ID_NOTE + entity.id]}} if entity.id else {}))
    # Label Studio keeps one arrow from one region to another, so the labels share it.
    links: dict[tuple[int, int, bool], Json] = {}
    for head, tail, relation in arrows:
        link = links.setdefault(
            (head, tail, relation.symmetric),
            {
                "from_id": f"m{head}",
                "to_id": f"m{tail}",
                "type": "relation",
                "direction": "bi" if relation.symmetric else "right",
                "labels": [],
            }
            | ({} if relation.score is None else {"score": relation.score}),
        )
        link["labels"].append(written_label(relation))
        target.lost("scores of an arrow's later labels", count=link.get("score") != relation.score)
    return regions + list(links.values())


def _is_task(data: Json) -> bool:
    return (
        {"annotation_id", "annotator"} <= data.keys()
        or ("result" in data and isinstance(data.get("task"), dict))
        or ("text" not in data and isinstance(data.get("data"), dict))
    )


FORMAT = json_format(parse, _is_task, write=write, output_endings=("labelstudio.json",))
