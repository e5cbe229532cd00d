"""`spacy relext debug` as a function."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import load_config, load_model_from_config

from ..formats import Report
from ..formats.common.inputs import Paths
from ..records import Record, Relation
from ..records.errors import RelextError
from ..relations.candidates import Proposer
from ..relations.gold_targets import unreachable
from ..relations.label_scheme import LabelScheme
from ..text.sentences import sentence_distance, sentence_starts
from . import problems as checks
from .decisions import decide, learn_scheme
from .documents import Document, read_documents, tokenizing_pipeline
from .measures import without_repeats
from .statistics import Statistics


@dataclass
class Inspection:
    """`reasons` says what `init` would choose, and is empty if a config was given."""

    train: Statistics
    dev: Statistics | None
    symmetric: list[str]
    reasons: dict[str, str]
    problems: dict[str, checks.Problem]


@dataclass(frozen=True)
class _Setup:
    nlp: Language
    scheme: LabelScheme
    proposer: Proposer
    exclusive: bool


def inspect_data(
    inputs: Paths,
    *,
    dev: Paths | None = None,
    config: str | Path | None = None,
    symmetric: Collection[str] = (),
    max_sentences: int | None = None,
    lang: str | None = None,
    report: Report | None = None,
    **reading: Any,
) -> Inspection:
    """Count what is in training data and its `dev` data, and find what will hurt training.

    Tokens and candidates are those of `config`, or else of the config that `init` would write.
    `reading` takes the options of `read_records`.
    """
    if config and (symmetric or lang or max_sentences is not None):
        raise RelextError(
            "--config sets the language, the symmetric labels and the candidates: leave out "
            "--lang, --symmetric and --max-sentences."
        )
    report = report or Report()
    train = read_documents(inputs, report, **reading)
    held_out = read_documents(dev, report, **reading) if dev else []
    records, reasons = [document.record for document in train], {}
    if config:
        setup = _setup_from_config(Path(config), records)
    else:
        nlp = tokenizing_pipeline(lang or "en")
        decisions = decide(nlp, train, symmetric=symmetric, max_sentences=max_sentences)
        setup = _Setup(nlp, decisions.scheme, decisions.proposer, decisions.exclusive)
        reasons = decisions.reasons

    problems = checks.Problems()
    train_statistics = _survey(train, setup, problems)
    dev_statistics = _survey(held_out, setup, problems) if dev else None
    for finding in (
        *checks.repetition_problems(train),
        *checks.repetition_problems(held_out),
        *(checks.split_problems(train, held_out) if dev else ()),
        *checks.label_problems(records, setup.scheme),
    ):
        problems.add(*finding)
    return Inspection(train_statistics, dev_statistics, setup.scheme.symmetric, reasons, problems)


def _setup_from_config(path: Path, records: list[Record]) -> _Setup:
    from ..pipeline.extend import apply_fine_tuning_settings
    from ..pipeline.relation_extractor import extractors

    try:
        nlp = load_model_from_config(load_config(path), auto_fill=True)
    except (ValueError, KeyError, ImportError) as error:
        raise RelextError(f"Cannot make a pipeline from the config {path}: {error}") from None
    if not extractors(nlp):
        raise RelextError(f"The config {path} has no relation extractor, only {nlp.pipe_names}.")
    apply_fine_tuning_settings(nlp)
    extractor = extractors(nlp)[-1]
    scheme = learn_scheme(records, extractor.declared_symmetric, extractor.scheme)
    return _Setup(nlp, scheme, extractor.proposer, extractor.exclusive)


def _survey(documents: Sequence[Document], setup: _Setup, problems: checks.Problems) -> Statistics:
    statistics, scheme = Statistics(), setup.scheme
    for document in documents:
        record, doc = document.record, document.tokenize(setup.nlp)
        windows = []
        if record.relations is None:
            problems.add("unannotated", str(document.place))
        else:
            windows = document.windows(doc, setup.proposer, scheme)
        findings = [
            *checks.mention_problems(record, doc),
            *checks.relation_problems(record, scheme.symmetric, setup.exclusive),
        ]
        record, starts = without_repeats(record, scheme.symmetric), sentence_starts(record.text)
        statistics.add(record, doc, windows, scheme)
        for relation in unreachable(record, windows, scheme):
            cause = _cause(record, relation, starts, setup)
            statistics.losses[cause] += 1
            statistics.labels[str(relation.label)].unreachable += 1
            findings.append((cause, checks.describe(record, relation)))
        for name, detail in findings:
            problems.add(name, f"{document.place}: {detail}")
    return statistics


def _cause(record: Record, relation: Relation, starts: list[int], setup: _Setup) -> str:
    """Name the problem that keeps a relation from being a candidate."""
    head, tail = ((record.entities or [])[index] for index in (relation.head, relation.tail))
    distance = sentence_distance(starts, head, tail)
    triple = [head.label, relation.label, tail.label]
    triples = [triple, triple[::-1]] if relation.label in setup.scheme.symmetric else [triple]
    limit = getattr(setup.proposer, "max_sentences", None)
    if distance is None:
        return "no_mention"
    if head is tail and not getattr(setup.proposer, "self_pairs", False):
        return "self_relation"
    if limit is not None and distance > limit:
        return "max_sentences"
    return "window" if any(known in setup.scheme.triples for known in triples) else "unseen"
