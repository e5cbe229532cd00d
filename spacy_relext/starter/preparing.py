"""`spacy relext init` as a function."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..doc.storage import SPANS_KEY
from ..formats import Report, write_records
from ..formats.common.files import atomic_output, check_free
from ..formats.common.inputs import Paths
from ..inspection.decisions import Decisions, decide, learn_scheme
from ..inspection.documents import Document, read_documents, tokenizing_pipeline
from ..inspection.measures import text_key
from ..inspection.text import format_reasons
from ..pipeline.relation_extractor import extractors
from ..records import Record
from ..records.errors import RelextError
from . import encoders, schedule, sources
from .checks import check_words
from .components import new_components
from .config import render_config
from .split import split_records

_FILES = ("train.spacy", "dev.spacy", "config.cfg")


@dataclass(frozen=True)
class Preparation:
    """The config that was written, and the `reasons` for what is in it, by topic."""

    config: Path
    reasons: dict[str, str]


def prepare_training(
    inputs: Paths,
    output: str | Path,
    *,
    dev: Paths | None = None,
    dev_share: float | None = None,
    seed: int = 0,
    labels: Collection[str] = (),
    symmetric: Collection[str] = (),
    max_sentences: int | None = None,
    lang: str | None = None,
    optimize: str | None = None,
    vectors: str | None = None,
    encoder: str | None = None,
    given_entities: bool | None = None,
    entities_from: str | Path | None = None,
    type_map: Mapping[str, str] | None = None,
    base: str | Path | None = None,
    overwrite: bool = False,
    report: Report | None = None,
    **reading: Any,
) -> Preparation:
    """Write `train.spacy`, `dev.spacy` and `config.cfg` to the folder `output`.

    The arguments are the options of `spacy relext init`; `vectors="none"` uses no pretrained
    vectors. `reading` takes the options of `read_records`. Nothing else in `output` is touched.
    """
    _check_options(
        {
            "--dev": dev,
            "--dev-share": dev_share,
            "--optimize accuracy": optimize == "accuracy",
            "--optimize efficiency": optimize == "efficiency",
            "--vectors": vectors,
            "--encoder": encoder,
            "--given-entities": given_entities,
            "--entities-from": entities_from,
            "--base": base,
        }
    )
    if type_map and not entities_from:
        raise RelextError("--type-map renames the types of --entities-from, which is missing.")
    if optimize not in (None, "accuracy", "efficiency"):
        raise RelextError(f"--optimize takes accuracy or efficiency, not '{optimize}'.")
    _check_output(Path(output), [inputs, dev], overwrite)
    paths = [Path(output, name).resolve() for name in _FILES]
    source = None
    if base:
        source = sources.base_source(base)
        given_entities = given_entities if source.entity_finders else True
    elif entities_from:
        source, given_entities = sources.entity_source(entities_from), False
    nlp = source.nlp if source else tokenizing_pipeline(lang or "en")
    if source and lang not in (None, nlp.lang):
        raise RelextError(f"--lang is {lang}, but the language of {source.location} is {nlp.lang}.")

    notes = report or Report()
    documents = read_documents(inputs, notes, **reading)
    held_out = read_documents(dev, notes, **reading) if dev else None
    if report is None:
        notes.warn_of_losses()
    for document in (*documents, *(held_out or ())):
        document.check_length(nlp)
    check_words(nlp, documents)
    if labels:
        _keep_labels([d.record for d in (*documents, *(held_out or ()))], labels)
    train, held_out, data_reason = _divide(documents, held_out, dev_share, seed)
    records = [document.record for document in train]

    known = extractors(nlp)[-1].scheme if base else None
    decisions = decide(
        nlp,
        train,
        symmetric=symmetric,
        given_entities=given_entities,
        max_sentences=max_sentences,
        known=known,
    )
    spans_key = SPANS_KEY if decisions.nesting > 1 else None
    pretrained, whole = None, None
    if source and base:
        source = sources.freeze_untaught(source, decisions.given_entities)
        decisions, whole = sources.after_base(decisions, source, records), source.encoder
    else:
        is_static = bool(vectors) or optimize == "efficiency"
        pretrained = _pretrained(vectors or encoder, is_static, nlp.lang == "en")
        whole = None if is_static else encoders.Encoder.named(str(pretrained))
    if source and entities_from:
        entities = sources.match_entities(source, records, decisions.scheme, type_map or {})
        spans_key, type_map = entities.spans_key, entities.type_map
        kept = {k: v for k, v in decisions.reasons.items() if k not in ("Overlap", "Ids")}
        decisions = replace(decisions, reasons=kept | {"Entities": entities.reason})

    stage: schedule.Stage = "new"
    if known:
        learns_more = (known.labels, known.types) != (
            decisions.scheme.labels,
            decisions.scheme.types,
        )
        stage = "extend" if learns_more else "adjust"
    hardware = encoders.find_hardware()
    steps = schedule.plan(len(train), decisions.workload, whole, hardware, stage)
    proposer = _proposer_settings(decisions, source if base else None)
    reasons = {"Data": data_reason, **decisions.reasons}
    new = {}
    if not base:
        new = new_components(
            decisions,
            steps.encoder,
            finds_entities=not (source or decisions.given_entities),
            spans_key=spans_key,
            type_map=type_map or {},
            proposer=proposer,
        )
        reasons["Words"] = _words_reason(pretrained, whole, steps.encoder)
    reasons["Training"] = steps.reason
    config = render_config(
        explanation=format_reasons(reasons),
        train=str(paths[0]),
        dev=str(paths[1]),
        seed=seed,
        nlp=nlp,
        source=source,
        new=new,
        pretrained=pretrained,
        decisions=decisions,
        proposer=proposer,
        schedule=steps,
        score_weights=_score_weights(new, source),
    )
    with ExitStack() as stack:
        *drafts, config_draft = (
            stack.enter_context(atomic_output(path, overwrite=overwrite)) for path in paths
        )
        for draft, side in zip(drafts, (train, held_out), strict=True):
            write_records((document.record for document in side), draft, lang=str(nlp.lang))
        config_draft.write_text(config, encoding="utf-8")
    return Preparation(Path(output, _FILES[-1]), reasons)


def _check_options(options: Mapping[str, Any]) -> None:
    for group in (
        ("--dev", "--dev-share"),
        ("--vectors", "--encoder", "--base"),
        ("--optimize accuracy", "--vectors", "--base"),
        ("--optimize efficiency", "--encoder", "--base"),
        ("--entities-from", "--base"),
        ("--entities-from", "--given-entities"),
    ):
        if len(given := [name for name in group if options[name]]) > 1:
            raise RelextError(f"{' and '.join(given)} cannot be used together.")


def _check_output(folder: Path, inputs: Sequence[Paths | None], overwrite: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise RelextError(f"{folder} is a file, and the output is a folder.")
    for path in (folder / name for name in _FILES):
        if path.is_dir():
            raise RelextError(f"{path} is a folder. Choose another --output.")
        for given in inputs:
            check_free(path, overwrite=overwrite, inputs=given or ())


def _keep_labels(records: Sequence[Record], labels: Collection[str]) -> None:
    present = learn_scheme(records, ()).labels
    if unknown := sorted(set(labels).difference(present)):
        raise RelextError(
            f"--labels names {', '.join(unknown)}, but the data's labels are {', '.join(present)}."
        )
    for record in records:
        if record.relations:
            record.relations = [r for r in record.relations if r.is_negative or r.label in labels]


def _divide(
    documents: list[Document], dev: list[Document] | None, share: float | None, seed: int
) -> tuple[list[Document], list[Document], str]:
    """Give the training and the dev documents, and say how they came about."""
    learn_scheme([document.record for document in documents], ())
    train = [d for d in documents if d.record.entities is not None]
    left_out = {"with no annotation": len(documents) - len(train)}
    if dev is None:
        chosen = set(map(id, split_records([d.record for d in train], share, seed)[1]))
        train, dev = (
            [d for d in train if (id(d.record) in chosen) == side] for side in (False, True)
        )
    else:
        if not any(document.record.positive_relations() for document in dev):
            raise RelextError("The dev data has no relations, so no threshold can be fitted on it.")
        texts = {text_key(document.record.text) for document in dev}
        count, train = len(train), [d for d in train if text_key(d.record.text) not in texts]
        left_out["whose text is in the dev data"] = count - len(train)
        if not any(document.record.positive_relations() for document in train):
            raise RelextError("Every training text that has a relation is in the dev data too.")
    notes = [f" Left out {count:,} {why}." for why, count in left_out.items() if count]
    return train, dev, f"training ({_size(train)}) and dev ({_size(dev)}).{''.join(notes)}"


def _size(documents: Sequence[Document]) -> str:
    relations = sum(len(document.record.positive_relations()) for document in documents)
    return f"documents: {len(documents):,}, relations: {relations:,}"


def _pretrained(name: str | None, is_static: bool, is_english: bool) -> str | None:
    if name:
        return None if name.lower() == "none" and is_static else sources.locate(name)
    if is_static:
        return encoders.ENGLISH_VECTORS if is_english else encoders.MULTILINGUAL_VECTORS
    return encoders.ENGLISH_ENCODER if is_english else encoders.MULTILINGUAL_ENCODER


def _words_reason(
    name: str | None, whole: encoders.Encoder | None, part: encoders.Encoder | None
) -> str:
    if whole and part:
        layers = "" if part == whole else f"the lowest {part.layers} layers of "
        return f"encoded by {layers}{name}, fine-tuned. --optimize efficiency is much faster."
    if name:
        return f"static vectors from {name}. --vectors none needs no download."
    return "vectors are learned from nothing."


def _proposer_settings(decisions: Decisions, base: sources.Source | None) -> dict[str, Any]:
    """A base keeps its window, and a proposer of another kind is left as it is."""
    proposer = decisions.proposer
    if base and not isinstance(extractors(base.nlp)[-1].proposer, type(proposer)):
        return {}
    return {name: getattr(proposer, name) for name in ("max_sentences", "max_pairs", "self_pairs")}


def _score_weights(new: Collection[str], source: sources.Source | None) -> dict[str, float | None]:
    """A weight of None hides a score."""
    if source:
        theirs = source.nlp.config["training"]["score_weights"]
        if not new and not set(source.entity_finders) <= set(source.frozen):
            return dict(theirs)
        return {name: None for name in theirs if not name.startswith("rel_")} | {"rel_micro_f": 1.0}
    return {"ents_f": 0.3, "rel_micro_f": 0.7} if "ner" in new else {"rel_micro_f": 1.0}
