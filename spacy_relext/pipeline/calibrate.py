"""Calibrate a pipeline by running it over dev data."""

from collections.abc import Callable, Iterable
from functools import partial

from spacy.language import Language

from ..doc.storage import input_doc, to_record, token_offsets
from ..formats import read_records
from ..records import Record
from ..records.errors import RelextError
from ..scoring import Outcome, match_relations
from ..training.calibration import fit_calibration
from .relation_extractor import RelationExtractor


def calibrate(nlp: Language, records: Iterable[Record]) -> Language:
    """Fit each relation extractor for given entities and, if the pipeline finds any, its own."""
    annotated = [record for record in records if record.relations is not None and record.entities]
    if not annotated:
        raise RelextError("Thresholds are fitted on dev data, but it has no relation annotation.")
    assigned = {name for pipe in nlp.pipe_names for name in nlp.get_pipe_meta(pipe).assigns}
    finds_entities = not assigned.isdisjoint({"doc.ents", "doc.spans"})
    extractors = {name: pipe for name, pipe in nlp.pipeline if isinstance(pipe, RelationExtractor)}
    for name, extractor in extractors.items():
        with nlp.select_pipes(disable=extractors.keys() - {name}):
            for given in (True, False) if finds_entities else (True,):
                outcomes = _all_candidates(nlp, extractor, annotated, given)
                if any(outcome.score is not None for outcome in outcomes):
                    extractor.set_calibration(given, fit_calibration(outcomes, extractor.labels))
    return nlp


def make_calibration_callback(path: str | list[str] | None) -> Callable[[Language], Language]:
    """For `[training.before_to_disk]`, with the dev data's path."""
    return partial(_calibrate_on_files, path)


def _calibrate_on_files(path: str | list[str] | None, nlp: Language) -> Language:
    return calibrate(nlp, read_records(path) if path else ())


def _all_candidates(
    nlp: Language, extractor: RelationExtractor, records: list[Record], given: bool
) -> list[Outcome]:
    threshold, fitted = extractor.threshold, dict(extractor.cfg["calibrations"])
    extractor.threshold, extractor.cfg["calibrations"] = 0.0, {}
    try:
        docs = nlp.pipe(input_doc(nlp, record, given_entities=given) for record in records)
        return [
            outcome
            for gold, doc in zip(records, docs, strict=True)
            for outcome in match_relations(
                gold,
                to_record(doc),
                symmetric=extractor.symmetric_labels,
                tokens=token_offsets(doc),
            )
            if outcome.label in extractor.labels
        ]
    finally:
        extractor.threshold, extractor.cfg["calibrations"] = threshold, fitted
