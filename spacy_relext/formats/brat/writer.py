"""Write brat standoff: a folder of .txt and .ann files, with an annotation.conf."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, count
from pathlib import Path

from ...records import Entity, Mention, Offsets, Record
from ...records.json_form import Json
from ..common.mention_level import spans_and_arrows
from ..common.target import Target, written_label
from .conf import NO_RESOURCE, Configuration


def write(records: Iterable[Record], target: Target) -> None:
    target.path.mkdir()
    configuration = Configuration()
    for record in records:
        path = _free_path(target)
        lines = "".join(f"{line}\n" for line in _annotation_lines(record, target, configuration))
        path.write_bytes(lines.encode())
        path.with_suffix(".txt").write_bytes(record.text.encode())
    (target.path / "annotation.conf").write_bytes(str(configuration).encode())
    if configuration.renamed:
        (target.path / "visual.conf").write_bytes(configuration.visual().encode())


def _free_path(target: Target) -> Path:
    stem = re.sub(r"^\.|[^\w .,()+@=-]", "_", target.document or "")
    stem = stem.encode()[:200].decode(errors="ignore")
    # The running number is unique, so even thousands of equal ids cost one more try each.
    endings = (f"-{n}" if n else "" for n in chain([0], count(target.report.written + 1)))
    paths = (target.path / f"{stem}{ending}.ann" for ending in endings)
    path = next(path for path in paths if not path.exists())
    if path.stem != target.document:
        target.repaired("ids that are repeated or are not file names, changed", path.stem)
    return path


def _annotation_lines(record: Record, target: Target, conf: Configuration) -> Iterator[str]:
    target.cannot_hold(record, "scores evidence passages partial unannotated meta")
    spans, arrows = spans_and_arrows(record, target)
    numbers = count(1)
    for number, (entity, mention) in enumerate(spans, 1):
        label = conf.word(entity.label, target)
        conf.entities.add(label)
        pieces = _pieces_within_lines(record.text, mention)
        offsets = ";".join(f"{start} {end}" for start, end in pieces)
        quoted = _one_line(" ".join(record.text[start:end] for start, end in pieces))
        yield f"T{number}\t{label} {offsets}\t{quoted}"
        for id in _ids(entity):
            reference = _word(id if _has_resource(id) else f"{NO_RESOURCE}{id}", target)
            yield f"N{next(numbers)}\tReference T{number} {reference}\t{quoted}"
        yield from _meta_lines(f"T{number}", entity.meta, numbers, target, conf)
    for number, (head, tail, relation) in enumerate(arrows, 1):
        label = conf.word(written_label(relation), target)
        conf.add_relation(label, relation.symmetric, target)
        yield f"R{number}\t{label} Arg1:T{head + 1} Arg2:T{tail + 1}"
        yield from _meta_lines(f"R{number}", relation.meta, numbers, target, conf)


def _ids(entity: Entity) -> list[str]:
    others = entity.meta.get("other_ids")
    return [str(id) for id in [entity.id, *(others if isinstance(others, list) else ())] if id]


def _has_resource(id: str) -> bool:
    return ":" in id and not id.startswith(NO_RESOURCE)


def _meta_lines(
    owner: str, meta: Json, numbers: Iterator[int], target: Target, conf: Configuration
) -> Iterator[str]:
    for key, content in meta.items():
        if key == "attributes" and isinstance(content, dict):
            for name, value in content.items():
                words = [conf.word(name, target), owner]
                words += [] if value is True else [conf.word(str(value), target)]
                conf.add_attribute(*words)
                yield f"A{next(numbers)}\t{' '.join(words)}"
        elif key == "notes" and isinstance(content, list):
            for note in content:
                yield f"#{next(numbers)}\tAnnotatorNotes {owner}\t{_one_line(str(note))}"
        elif key != "other_ids":
            target.lost("meta other than attributes and notes, which brat cannot hold", key)


def _pieces_within_lines(text: str, mention: Mention) -> list[Offsets]:
    whole = [(mention.start, mention.end)]
    line = re.compile(r"[^\r\n]+")
    return [m.span() for p in mention.fragments or whole for m in line.finditer(text, *p)] or whole


def _one_line(text: str) -> str:
    return re.sub(r"[\r\n]", " ", text)


def _word(name: str, target: Target) -> str:
    word = re.sub(r"\s", "_", name)
    target.repaired("ids with spaces, written with _", name, count=word != name)
    return word
