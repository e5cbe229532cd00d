"""Fit the candidate proposer to the data: as few candidates as keep nearly all relations."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from spacy.language import Language

from ..relations.candidates import WindowProposer
from ..relations.gold_targets import unreachable
from ..relations.label_scheme import LabelScheme
from .documents import Document
from .measures import sentence_distances

_NEARLY_ALL = 0.98
# A limit that loses relations must drop at least this share of the candidates.
_WORTHWHILE = 0.25
# Beyond this, training takes hours, and what far pairs add is mostly guesswork.
_MOST_PAIRS_A_TOKEN = 4
# Relations this far apart are a matter of the whole document, and new ones may lie further still.
_DOCUMENT_WIDE = 5
_SMALLER_WINDOWS = (512, 1024)
_SAMPLED_CHARACTERS = 150_000


@dataclass(frozen=True)
class Workload:
    """What a proposer gives for the mean document."""

    tokens: float
    windows: float
    pairs: float
    reached: float


class ProposerTrials:
    """Tries proposers on a sample of the documents."""

    def __init__(self, nlp: Language, documents: Sequence[Document], scheme: LabelScheme) -> None:
        characters = sum(len(document.record.text) for document in documents)
        size = math.ceil(len(documents) * _SAMPLED_CHARACTERS / max(characters, 1))
        sample = random.Random(0).sample(documents, min(max(size, 5), len(documents)))
        self.sample = [(document, document.tokenize(nlp)) for document in sample]
        self.scheme = scheme
        self.workload = cache(self._workload)

    def _workload(self, proposer: WindowProposer) -> Workload:
        tokens = windows = pairs = reached = 0
        for document, doc in self.sample:
            record = document.record
            tokens += len(doc)
            if record.relations is not None:
                found = document.windows(doc, proposer, self.scheme)
                windows += len(found)
                pairs += sum(len(window.pairs) for window in found)
                missed = unreachable(record, found, self.scheme)
                reached += len(record.positive_relations()) - len(missed)
        return Workload(*(total / len(self.sample) for total in (tokens, windows, pairs, reached)))


def fit_proposer(
    documents: Sequence[Document], trials: ProposerTrials, max_sentences: int | None = None
) -> tuple[WindowProposer, str]:
    """Give the proposer, and the reason for it. A `max_sentences` that is given stands."""
    records = [document.record for document in documents]
    relations = [relation for record in records for relation in record.positive_relations()]
    loops = sum(relation.head == relation.tail for relation in relations)
    proposer = WindowProposer(self_pairs=loops > (1 - _NEARLY_ALL) * len(relations))
    measured = (distance for record in records for distance in sentence_distances(record))
    distances = sorted(distance for distance in measured if distance is not None) or [0]

    remark = ""
    if max_sentences is None:
        max_sentences, remark = _sentence_limit(distances, proposer, trials)
    proposer = _with_cheapest_windows(replace(proposer, max_sentences=max_sentences), trials)
    loop_note = f" An entity may relate to itself, as {loops:,} do." if proposer.self_pairs else ""
    return proposer, f"{_reach(max_sentences, distances)}{remark}{loop_note}"


def _reach(max_sentences: int | None, distances: list[int]) -> str:
    if max_sentences is None:
        return f"pairs at any distance, since relations lie up to {distances[-1]} sentences apart."
    kept = sum(distance <= max_sentences for distance in distances) / len(distances)
    apart = {0: "in one sentence", 1: "in the same or the next sentence"}.get(
        max_sentences, f"up to {max_sentences} sentences apart"
    )
    share = "all" if kept == 1 else f"{math.floor(kept * 1000) / 1000:.1%} of the"
    return f"pairs {apart}, as {share} relations are."


def _sentence_limit(
    distances: list[int], proposer: WindowProposer, trials: ProposerTrials
) -> tuple[int | None, str]:
    def workload(limit: int | None) -> Workload:
        return trials.workload(replace(proposer, max_sentences=limit))

    def is_crowded(limit: int) -> bool:
        return workload(limit).pairs > _MOST_PAIRS_A_TOKEN * workload(limit).tokens

    enough, farthest = distances[math.ceil(_NEARLY_ALL * len(distances)) - 1], distances[-1]
    if enough and is_crowded(enough):
        limit = next(limit for limit in range(1, enough + 1) if is_crowded(limit)) - 1
        return limit, (
            f" {_NEARLY_ALL:.0%} would need --max-sentences {enough}, with "
            f"{workload(enough).pairs:,.0f} candidates a document instead of "
            f"{workload(limit).pairs:,.0f}."
        )
    widest = None if farthest >= _DOCUMENT_WIDE else farthest
    saves_little = workload(enough).pairs > (1 - _WORTHWHILE) * workload(widest).pairs
    return widest if saves_little else enough, ""


def _with_cheapest_windows(proposer: WindowProposer, trials: ProposerTrials) -> WindowProposer:
    """Attention between pairs costs the square of their number, so crowded windows are cut."""
    usual = trials.workload(proposer)
    for max_pairs in _SMALLER_WINDOWS:
        smaller = replace(proposer, max_pairs=max_pairs)
        is_crowded = usual.pairs > max_pairs * usual.windows
        if is_crowded and trials.workload(smaller).reached >= _NEARLY_ALL * usual.reached:
            return smaller
    return proposer
