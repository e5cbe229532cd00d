"""`spacy relext init` as a function."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..doc.storage import SPANS_KEY
from ..formats import Report, input_files, write_records
from ..formats.common.files import atomic_output
from ..formats.common.inputs import Paths
from ..inspection.decisions import Decisions, decide, learn_scheme
from ..inspection.documents import Document, read_documents, tokenizing_pipeline
from ..inspection.measures import text_key
from ..inspection.text import format_reasons
from ..pipeline.extend import extractors
from ..pipeline.factory import config_map
from ..records import Record
from ..records.errors import RelextError, import_extra
from . import schedule, sources
from .config import render_config
from .split import split_records

ENGLISH_VECTORS = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_VECTORS = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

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
            "--vectors": vectors,
            "--encoder": encoder,
            "--given-entities": given_entities,
            "--entities-from": entities_from,
            "--base": base,
        }
    )
    if type_map and not entities_from:
        raise RelextError("--type-map renames the types of --entities-from, which is missing.")
    if encoder:
        import_extra("spacy_transformers", "transformers")
    paths = [Path(output, name).resolve() for name in _FILES]
    _check_output(Path(output), paths, [inputs, dev], overwrite)
    source = None
    if base:
        source = sources.base_source(base)
        given_entities = given_entities or not source.entity_finders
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
    if labels:
        _keep_labels([d.record for d in (*documents, *(held_out or ()))], labels)
    train, held_out, data_reason = _divide(documents, held_out, dev_share, seed)
    records = [document.record for document in train]

    decisions = decide(
        nlp,
        train,
        symmetric=symmetric,
        given_entities=given_entities,
        max_sentences=max_sentences,
        known=extractors(nlp)[-1].scheme if base else None,
    )
    spans_key = SPANS_KEY if decisions.longest_span else None
    pace = schedule.TRANSFORMER if encoder else schedule.FROM_SCRATCH
    new = ["relation_extractor"]
    if source and base:
        source, new = sources.freeze_untaught(source, decisions.given_entities), []
        decisions = sources.after_base(decisions, source, records)
        pace = schedule.TRANSFORMER if source.has_transformer else schedule.FINE_TUNING
    elif source:
        entities = sources.match_entities(source, records, decisions.scheme, type_map or {})
        spans_key, type_map = entities.spans_key, entities.type_map
        kept = {k: v for k, v in decisions.reasons.items() if k not in ("Overlap", "Ids")}
        decisions = replace(decisions, reasons=kept | {"Entities": entities.reason})
    elif not decisions.given_entities:
        linker = ["concept_linker"] if decisions.links_ids else []
        shared = "transformer" if encoder else "tok2vec"
        new = [shared, "spancat" if spans_key else "ner", *linker, *new]

    vectors = vectors or (ENGLISH_VECTORS if nlp.lang == "en" else MULTILINGUAL_VECTORS)
    vectors = None if vectors.lower() == "none" else vectors
    vectors, encoder = (name and sources.locate(name) for name in (vectors, encoder))
    steps = schedule.plan(len(train), decisions.workload, pace)
    reasons = {"Data": data_reason, **decisions.reasons}
    if new:
        reasons["Words"] = _words_reason(vectors, encoder)
    reasons["Training"] = steps.reason
    config = render_config(
        explanation=format_reasons(reasons),
        train=str(paths[0]),
        dev=str(paths[1]),
        seed=seed,
        nlp=nlp,
        source=source,
        new=new,
        vectors=vectors,
        encoder=encoder,
        decisions=decisions,
        proposer=_proposer_settings(decisions, source if base else None),
        spans_key=spans_key,
        type_map=config_map(type_map or {}),
        schedule=steps,
        pace=pace,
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
        ("--entities-from", "--base"),
        ("--entities-from", "--given-entities"),
    ):
        if len(given := [name for name in group if options[name]]) > 1:
            raise RelextError(f"{' and '.join(given)} cannot be used together.")


def _check_output(
    folder: Path, paths: Sequence[Path], inputs: Sequence[Paths | None], overwrite: bool
) -> None:
    if folder.exists() and not folder.is_dir():
        raise RelextError(f"{folder} is a file, and the output is a folder.")
    read = {path.resolve() for given in inputs if given for path in input_files(given)}
    for path in paths:
        if path in read:
            raise RelextError(f"{path} is both an input and an output. Choose another --output.")
        if path.is_dir():
            raise RelextError(f"{path} is a folder. Choose another --output.")
        if path.exists() and not overwrite:
            raise RelextError(f"{path} already exists. Choose another output, or pass --overwrite.")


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


def _words_reason(vectors: str | None, encoder: str | None) -> str:
    if encoder:
        return f"encoded by {encoder}, which is fine-tuned. That is slow without a GPU."
    if vectors:
        return f"static vectors from {vectors}. --vectors none needs no download."
    return "vectors are learned from nothing."


def _proposer_settings(decisions: Decisions, base: sources.Source | None) -> dict[str, Any]:
    """A base keeps its window, and a proposer of another kind is left as it is."""
    proposer = decisions.proposer
    if base and not isinstance(extractors(base.nlp)[-1].proposer, type(proposer)):
        return {}
    return {name: getattr(proposer, name) for name in ("max_sentences", "max_pairs", "self_pairs")}


def _score_weights(new: list[str], source: sources.Source | None) -> dict[str, float | None]:
    """A weight of None hides a score."""
    if source:
        theirs = source.nlp.config["training"]["score_weights"]
        if not new and not set(source.entity_finders) <= set(source.frozen):
            return dict(theirs)
        return {name: None for name in theirs if not name.startswith("rel_")} | {"rel_micro_f": 1.0}
    if "spancat" in new:
        hidden: dict[str, float | None] = {f"spans_sc_{measure}": None for measure in "prf"}
        return hidden | {f"spans_{SPANS_KEY}_f": 0.3, "rel_micro_f": 0.7}
    return {"ents_f": 0.3, "rel_micro_f": 0.7} if "ner" in new else {"rel_micro_f": 1.0}
