"""The settings that data implies, each with its reason."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from spacy.language import Language

from ..records import Record
from ..relations.candidates import WindowProposer
from ..relations.label_scheme import LabelScheme
from ..training.checks import check_annotation
from .documents import Document
from .measures import (
    answers_by_pair,
    hidden_mentions,
    hidden_relations,
    hidden_spans,
    labelled_spans,
)
from .proposing import ProposerTrials, Workload, fit_proposer

# Each level of nesting costs time, and is learned only from its own examples.
_OVERLAP_THAT_MATTERS = 0.05
_STRAY_OVERLAPS = 3
_SHARE_WITH_IDS = 0.2
_DEEPEST = 6


@dataclass(frozen=True)
class Decisions:
    """`nesting` is how deep the mentions to find overlap. Above 1, they need a span group."""

    scheme: LabelScheme
    exclusive: bool
    given_entities: bool
    nesting: int
    links_ids: bool
    proposer: WindowProposer
    workload: Workload
    reasons: dict[str, str]


def decide(
    nlp: Language,
    documents: Sequence[Document],
    *,
    symmetric: Collection[str] = (),
    given_entities: bool | None = None,
    max_sentences: int | None = None,
    known: LabelScheme | None = None,
) -> Decisions:
    """Work out what was not given. `known` is the scheme of a pipeline to fine-tune."""
    records = [document.record for document in documents]
    scheme = learn_scheme(records, symmetric, known)
    trials = ProposerTrials(nlp, documents, scheme)
    reasons = {"Relations": _level(scheme)}
    exclusive, reasons["Labels"] = _exclusive(records, scheme)
    reasons["Symmetry"] = _symmetry(scheme)
    proposer, reasons["Candidates"] = fit_proposer(documents, trials, max_sentences)
    given, reasons["Entities"] = _given_entities(records, given_entities)
    overlaps, reasons["Overlap"] = _needs_span_group(records, given)
    links_ids = not given and _has_ids(records)
    if links_ids:
        reasons["Ids"] = "entities have ids, so a concept linker learns to give them."
    nesting = _nesting(records) if overlaps else 1
    workload = trials.workload(proposer)
    return Decisions(scheme, exclusive, given, nesting, links_ids, proposer, workload, reasons)


def learn_scheme(
    records: Sequence[Record], symmetric: Collection[str], known: LabelScheme | None = None
) -> LabelScheme:
    """Refuses data that has no relations, as training would."""
    scheme = (known or LabelScheme()).extended(records, symmetric)
    check_annotation(records, scheme, symmetric)
    return scheme


def _level(scheme: LabelScheme) -> str:
    if scheme.entity_level:
        return "between entities, since an entity can have several mentions."
    return "between mentions, since no entity has more than one."


def _exclusive(records: Sequence[Record], scheme: LabelScheme) -> tuple[bool, str]:
    several = sum(
        len(answers) > 1
        for record in records
        for answers in answers_by_pair(record, scheme.symmetric).values()
    )
    if several:
        return False, f"independent. Pairs with several labels or both directions: {several:,}."
    return True, "exclusive, since no pair has several labels or both directions."


def _symmetry(scheme: LabelScheme) -> str:
    if scheme.symmetric == scheme.labels:
        return "every label is symmetric."
    if scheme.symmetric:
        return f"symmetric: {', '.join(scheme.symmetric)}. The other labels are directed."
    return "every label is directed. Name any that are not with --symmetric."


def _given_entities(records: Sequence[Record], asked: bool | None) -> tuple[bool, str]:
    advice = "Run the model with --given-entities."
    if asked:
        return True, f"given, so only relations are trained. {advice}"
    annotated = [record for record in records if record.entities is not None]
    if asked is None and (cause := _why_unlearnable(annotated)):
        return True, (
            f"given, since {cause}: the unmarked ones would teach a recogniser wrongly. {advice} "
            "To train a recogniser all the same, pass --find-entities."
        )
    return False, "found by a recogniser that trains together with the relations."


def _why_unlearnable(records: Sequence[Record]) -> str | None:
    if all("entities" in record.partial for record in records):
        return "every document's entities are partial"
    types = {entity.label for record in records for entity in record.entities or ()}
    if len(types) == 1 and all(len(labelled_spans(record)) == 2 for record in records):
        return "each text marks just two mentions, all of one type"
    return None


def _needs_span_group(records: Sequence[Record], given_entities: bool) -> tuple[bool, str]:
    hidden = [hidden_mentions(record) for record in records]
    count, mentions = sum(map(len, hidden)), sum(len(labelled_spans(r)) for r in records)
    if not count:
        return False, "no mentions overlap, so no span group is needed."
    lost = sum(map(hidden_relations, records, hidden, strict=False))
    relations = sum(len(record.positive_relations()) for record in records)
    facts = (
        f"{count:,} of {mentions:,} mentions overlap a longer one, and {lost:,} of {relations:,} "
        "relations depend on them."
    )
    if given_entities:
        return False, f"{facts} Given entities may overlap, so no span group is needed."
    share = max(count / mentions, lost / max(relations, 1))
    if count > _STRAY_OVERLAPS and share >= _OVERLAP_THAT_MATTERS:
        return True, f"{facts} A span group is needed: the recogniser tags each level."
    return False, f"{facts} That is too few for a span group: the recogniser learns the longer."


def _has_ids(records: Sequence[Record]) -> bool:
    linked = [bool(entity.id) for record in records for entity, _ in record.mentions()]
    return sum(linked) > _SHARE_WITH_IDS * len(linked)


def _nesting(records: Sequence[Record]) -> int:
    """The number of levels that hold 99% of the mentions."""
    left = [labelled_spans(record) for record in records]
    total = sum(map(len, left))
    for levels in range(1, _DEEPEST):
        left = list(map(hidden_spans, left))
        if 100 * sum(map(len, left)) <= total:
            return levels
    return _DEEPEST
