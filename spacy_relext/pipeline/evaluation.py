"""Run a pipeline over gold records and score what it finds."""

from collections import ChainMap
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol, runtime_checkable

from spacy.language import Language
from spacy.tokens import Doc

from ..doc.storage import input_doc, to_record, token_offsets
from ..records import Record
from ..records.errors import RecordError, RelextError
from ..scoring import Evaluation
from .entities import entity_finders

# A pipeline that declares no source of entities gets this many documents to find one.
_PATIENCE = 100


@runtime_checkable
class Extractor(Protocol):
    """What evaluation needs of a component."""

    threshold: float | dict[str, float] | None

    @property
    def symmetric_labels(self) -> Collection[str]: ...

    def thresholds(self, given_entities: bool) -> dict[str, float]: ...


def evaluate(
    nlp: Language,
    records: Iterable[Record],
    *,
    given_entities: bool = False,
    batch_size: int | None = None,
) -> Evaluation:
    """Score a pipeline on bare text or, with `given_entities`, on the gold entities.

    Records without relation annotation are skipped and counted. The pipeline runs once, with its
    threshold at 0 until this returns, so that curves and calibration see every candidate.
    """
    extractors = _extractors(nlp)
    result = Evaluation(
        {label: least for e in extractors for label, least in e.thresholds(given_entities).items()},
        symmetric=[label for extractor in extractors for label in extractor.symmetric_labels],
        given_entities=given_entities,
        usual_labels=ChainMap(*(getattr(e, "usual_labels", {}) for e in extractors)),
    )

    def inputs() -> Iterator[tuple[Doc, Record]]:
        for number, record in enumerate(records, start=1):
            if record.relations is None:
                result.unannotated += 1
            else:
                yield _input(nlp, record, number, given_entities), record

    has_entities = given_entities or bool(entity_finders(nlp))
    with _every_candidate(extractors):
        for doc, gold in nlp.pipe(inputs(), as_tuples=True, batch_size=batch_size):
            scored = to_record(doc)
            result.add(gold, scored, tokens=token_offsets(doc))
            has_entities = has_entities or bool(scored.entities)
            if result.documents == _PATIENCE and not has_entities:
                break
    if not result.documents:
        raise RelextError(
            f"None of the {result.unannotated:,} documents has relation annotation, so there is "
            'nothing to compare with. In JSONL, "relations": [] marks a document that has none.'
            if result.unannotated
            else "The data has no documents."
        )
    if not has_entities:
        raise RelextError(
            f"The pipeline ({', '.join(nlp.pipe_names)}) has no component that finds entities. "
            "Take them from the data with --given-entities (in Python, given_entities=True)."
        )
    return result


def _extractors(nlp: Language) -> list[Extractor]:
    found: list[Any] = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, Extractor)]
    if found:
        return found
    names = ", ".join(nlp.pipe_names) or "none"
    raise RelextError(f"The pipeline has no relation extractor. Its components: {names}.")


def _input(nlp: Language, record: Record, number: int, given_entities: bool) -> Doc:
    place = f"document {record.id!r}" if record.id else f"document number {number}"
    if len(record.text) > nlp.max_length:
        raise RecordError(
            f"{place} has {len(record.text):,} characters, and nlp.max_length is {nlp.max_length:,}"
        )
    try:
        return input_doc(nlp, record, given_entities=given_entities)
    except RecordError as error:
        raise RecordError(f"{place}: {error}") from error


@contextmanager
def _every_candidate(extractors: list[Extractor]) -> Iterator[None]:
    thresholds = [extractor.threshold for extractor in extractors]
    try:
        for extractor in extractors:
            extractor.threshold = 0.0
        yield
    finally:
        for extractor, threshold in zip(extractors, thresholds, strict=True):
            extractor.threshold = threshold
