"""Calibrate a pipeline by running it over dev data."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from spacy.language import Language

from ..doc.storage import input_doc, to_record, token_offsets
from ..formats import read_records
from ..records import Record
from ..records.errors import RelextError
from ..scoring import Outcome, match_relations
from ..training.calibration import fit_calibration
from .entities import entity_finders
from .relation_extractor import RelationExtractor, extractors


def calibrate(nlp: Language, records: Iterable[Record]) -> Language:
    """Fit each relation extractor for given entities and, if the pipeline finds any, its own."""
    annotated = [record for record in records if record.relations is not None and record.entities]
    if not annotated:
        raise RelextError("Thresholds are fitted on dev data, but it has no relation annotation.")
    active = [extractor for extractor in extractors(nlp) if extractor.name in nlp.pipe_names]
    is_partial = all("relations" in record.partial for record in annotated)
    for extractor in active:
        # The pairs that someone chose to review are no sample of all the candidates.
        if is_partial and extractor.calibration(True).thresholds.keys() == set(extractor.labels):
            continue
        others = [other.name for other in active if other is not extractor]
        with nlp.select_pipes(disable=others):
            for given in (True, False) if entity_finders(nlp) else (True,):
                outcomes = _all_candidates(nlp, extractor, annotated, given)
                if any(outcome.score is not None for outcome in outcomes):
                    extractor.set_calibration(given, fit_calibration(outcomes, extractor.labels))
    return nlp


def make_calibration_callback(path: str | list[str] | None) -> Callable[[Language], Language]:
    """For `[training.before_to_disk]`, with the dev data's path."""
    return _Calibrator(path)


@dataclass
class _Calibrator:
    """spaCy also saves after the first step, and twice after the last. Those get no new fit."""

    path: str | list[str] | None
    fitted_at: int = 1

    def __call__(self, nlp: Language) -> Language:
        updates = max((extractor.updates for extractor in extractors(nlp)), default=0)
        if updates and updates == self.fitted_at:
            return nlp
        self.fitted_at = updates
        return calibrate(nlp, read_records(self.path) if self.path else ())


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
