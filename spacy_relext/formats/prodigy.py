"""Prodigy's JSONL, as `db-out` exports it and the `relations` interface shows it."""

from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from typing import Any

from ..records import Entity, Mention, Offsets, Record
from ..records.errors import RecordError
from ..records.json_form import Json
from .common.builder import Builder, as_score
from .common.json_files import json_format
from .common.json_values import (
    checked,
    identifier,
    objects,
    optional,
    other_fields,
    required,
    to_json,
)
from .common.mention_level import spans_and_arrows
from .common.offsets import Quote, in_code_points
from .common.source import Source
from .common.target import Target, written_label
from .common.tokenized import blank_pipeline

_READ_KEYS = ("id", "text", "spans", "relations", "meta", "answer")
# What Prodigy adds for its own use.
_INTERFACE_KEYS = ("tokens", "config", "_input_hash", "_task_hash", "_view_id", "_is_binary")
_SPAN_VIEWS = ("relations", "ner_manual", "spans_manual")
_pipeline = cache(blank_pipeline)


def parse(source: Source, data: Json) -> Record | None:
    source.document = identifier(data.get("id"))
    if (
        source.options.annotations
        and not source.is_by_annotator(data.get("_annotator_id"))
        and "_annotator_id" in data
    ):
        return None
    answer = optional(data, "answer", str).lower() if source.options.annotations else "accept"
    if answer not in ("accept", ""):
        source.lost(f'records whose answer is "{answer:.20}"')
        return None
    source.repaired("records with no answer, read as accepted", count=not answer)
    extra = other_fields(data, *_READ_KEYS, *_INTERFACE_KEYS)
    meta = {key: value for key, value in extra.items() if value is not None}
    meta |= optional(data, "meta", dict)
    record = Record(required(data, "text", str), source.document, meta=meta)
    if not source.options.annotations:
        return record
    task = _Task(source, record, data)
    for relation in objects(data, "relations"):
        head, tail = task.argument(relation, "head"), task.argument(relation, "child")
        score, symmetric = as_score(relation.get("score")), relation.get("symmetric") is True
        task.relate(head, tail, identifier(relation.get("label")), score=score, symmetric=symmetric)
    record = task.finish()
    view = data.get("_view_id")
    if "relations" not in data and view != "relations":
        record.relations = None
        if "spans" not in data and view not in _SPAN_VIEWS:
            record.entities = None
    if view == "ner":
        # A yes to one suggested span says nothing of the rest of the text.
        record.partial = ("entities",)
    return record


class _Task(Builder):
    """Adds the task's spans, and finds or adds the arguments of its relations."""

    def __init__(self, source: Source, record: Record, data: Json) -> None:
        super().__init__(source, record)
        self.tokens = optional(data, "tokens", list)
        self.has_own_tokens = bool(self.tokens)
        self.by_offsets: dict[Offsets, dict[str, int]] = {}
        spans = [span for span in objects(data, "spans") if self._is_accepted(span)]
        offsets = [self._offsets(span) for span in spans]
        quotes = [
            Quote((where,), optional(span, "text", str) or None)
            for span, where in zip(spans, offsets, strict=True)
        ]
        for span, where, quote in zip(
            spans, offsets, in_code_points(source, record.text, quotes), strict=True
        ):
            self._add(span, where, quote)

    def argument(self, relation: Json, role: str) -> int:
        span = optional(relation, f"{role}_span", dict)
        if not span:
            return self._token_argument(required(relation, role, int))
        where = self._offsets(span)
        by_label = self.by_offsets.get(where, {})
        if by_label:
            return by_label.get(identifier(span.get("label")) or "", next(iter(by_label.values())))
        if span.get("label"):
            self.cursor.repaired("arguments missing from the spans, added", str(where))
        return self._add(span, where, Quote((where,), None))

    def _token_argument(self, token: int) -> int:
        """The span that holds a token, or else the token itself."""
        start, end = self._token(token)
        for (left, right), by_label in self.by_offsets.items():
            if left <= start and end <= right:
                return next(iter(by_label.values()))
        if not self.has_own_tokens:
            raise RecordError(
                f"token {token} is in no span if the text is tokenized as English. Add the "
                'task\'s "tokens", or the relation\'s "head_span" and "child_span"'
            )
        return self._add({}, (start, end), Quote(((start, end),), None))

    def _add(self, span: Json, where: Offsets, quote: Quote) -> int:
        label = identifier(span.get("label"))
        index = self.add_mention(label, quote, identifier(span.get("kb_id")))
        self.by_offsets.setdefault(where, {}).setdefault(label or "", index)
        return index

    def _is_accepted(self, span: Json) -> bool:
        accepted = span.get("answer", "accept") == "accept"
        self.cursor.lost("spans that were not accepted", count=not accepted)
        return accepted

    def _offsets(self, span: Json) -> Offsets:
        if "start" not in span and "token_start" in span:
            first, last = required(span, "token_start", int), required(span, "token_end", int)
            return self._token(first)[0], self._token(last)[1]
        return required(span, "start", int), required(span, "end", int)

    def _token(self, index: int) -> Offsets:
        if not self.tokens:
            self.tokens = [{"start": a, "end": b} for a, b in _words(self.record.text, "en")]
        if not 0 <= index < len(self.tokens):
            raise RecordError(f"token {index} is named, and the text has {len(self.tokens)}")
        token = checked(self.tokens[index], dict, "a token")
        return required(token, "start", int), required(token, "end", int)


def write(records: Iterable[Record], target: Target) -> None:
    with target.text() as file:
        for record in records:
            file.write(f"{to_json(_task(record, _words(record.text, target.lang), target))}\n")


def _words(text: str, lang: str) -> list[Offsets]:
    with (nlp := _pipeline(lang)).memory_zone():
        return [(token.idx, token.idx + len(token)) for token in nlp.make_doc(text)]


def _task(record: Record, words: list[Offsets], target: Target) -> Json:
    target.cannot_hold(record, "evidence gaps passages partial entity_meta relation_meta")
    mentions, arrows = spans_and_arrows(record, target)
    tokens = _tokens(record.text, words, [mention for _, mention in mentions])
    starts = {token["start"]: token["id"] for token in tokens}
    ends = {token["end"]: token["id"] for token in tokens}

    def span(entity: Entity, mention: Mention) -> Json:
        return {
            "start": mention.start,
            "end": mention.end,
            "token_start": starts[mention.start],
            "token_end": ends[mention.end],
            "label": entity.label,
        }

    task: Json = {"id": record.id} if record.id else {}
    task |= {"text": record.text, "tokens": tokens} | ({"meta": record.meta} if record.meta else {})
    if record.entities is not None:
        task["spans"] = [
            span(entity, mention)
            | _present(text=record.text[mention.start : mention.end], kb_id=entity.id)
            for entity, mention in mentions
        ]
    if record.relations is not None:
        task["relations"] = []
        for head, tail, relation in arrows:
            head_span, child_span = span(*mentions[head]), span(*mentions[tail])
            task["relations"].append(
                _present(
                    head=head_span["token_end"],
                    child=child_span["token_end"],
                    head_span=head_span,
                    child_span=child_span,
                    label=written_label(relation),
                    score=relation.score,
                    symmetric=relation.symmetric or None,
                )
            )
    return task


def _tokens(text: str, words: list[Offsets], mentions: list[Mention]) -> list[Json]:
    """Cut the tokenizer's words wherever a mention starts or ends, as Prodigy requires."""
    starts, ends = {m.start for m in mentions}, {m.end for m in mentions}
    word_starts = {start for start, _ in words}
    cuts = sorted({0, len(text), *starts, *ends, *word_starts, *(end for _, end in words)})
    tokens: list[Json] = []
    for start, end in pairwise(cuts):
        is_gap = text[start:end] == " " and not (start in starts or end in ends)
        if is_gap and tokens and not tokens[-1]["ws"]:
            tokens[-1]["ws"] = True
        else:
            tokens.append(
                {
                    "text": text[start:end],
                    "start": start,
                    "end": end,
                    "id": len(tokens),
                    "ws": False,
                }
            )
    return tokens


def _present(**fields: Any) -> Json:
    return {key: value for key, value in fields.items() if value is not None}


def _is_task(data: Json) -> bool:
    """Tasks carry the user's own keys along, so Prodigy's mark outranks the native "entities"."""
    if "_task_hash" in data or "entities" in data or "text" not in data:
        return "_task_hash" in data
    is_answered = data.get("answer") in ("accept", "reject", "ignore")
    return is_answered or "spans" in data or {"tokens", "relations"} <= data.keys()


FORMAT = json_format(parse, _is_task, write=write, output_endings=("prodigy.jsonl",))
