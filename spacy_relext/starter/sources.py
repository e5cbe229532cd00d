"""Trained pipelines that a config takes components from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from spacy.language import Language
from spacy.pipeline import TrainablePipe

from ..inspection.decisions import Decisions
from ..ml.layers.torch_layer import TorchShim
from ..pipeline.entities import entity_finders
from ..pipeline.entity_tagger import EntityTagger
from ..pipeline.extend import check_span_labels
from ..pipeline.loading import load_pipeline
from ..pipeline.relation_extractor import extractors
from ..records import Record
from ..records.errors import RelextError
from ..relations.label_scheme import LabelScheme
from .encoders import Encoder

_TEXTS_TRIED, _CHARACTERS_TRIED = 20, 5000


@dataclass
class Source:
    """`components` are taken from `location`; the `frozen` ones are not trained.

    The `detached` ones get a private copy of an encoder that goes on training without them.
    """

    location: str
    nlp: Language
    components: list[str]
    frozen: list[str]
    detached: list[str] = field(default_factory=list)

    @property
    def entity_finders(self) -> list[str]:
        return [name for name in entity_finders(self.nlp) if name in self.components]

    @property
    def encoder(self) -> Encoder | None:
        """The pretrained encoder among the components that are trained."""
        for name, pipe in self.nlp.pipeline:
            is_trained = isinstance(pipe, TrainablePipe) and name not in self.frozen
            for node in pipe.model.walk() if is_trained else ():  # type: ignore[attr-defined]
                if node.name == "transformer" and isinstance(node.shims[0], TorchShim):
                    config = node.shims[0].module.encoder.config
                    return Encoder(config.hidden_size, config.num_hidden_layers)
        return None


@dataclass(frozen=True)
class Entities:
    """Where a source puts its entities, and the data's names for their types."""

    spans_key: str | None
    type_map: dict[str, str]
    reason: str


def locate(name: str | Path) -> str:
    """A folder by its absolute path, and a package or Hugging Face model by its name."""
    return str(Path(name).resolve()) if Path(name).exists() else str(name)


def entity_source(pipeline: str | Path) -> Source:
    """Everything but a relation extractor, since even a parser changes what `ner` finds."""
    nlp = load_pipeline(pipeline)
    replaced = {extractor.name for extractor in extractors(nlp)}
    names = [name for name in nlp.pipe_names if name not in replaced]
    return Source(locate(pipeline), nlp, names, frozen=names)


def base_source(pipeline: str | Path) -> Source:
    """All of a pipeline, with the components frozen that were so when it was trained."""
    nlp = load_pipeline(pipeline)
    if not extractors(nlp):
        raise RelextError(
            f"{pipeline} has no relation extractor to fine-tune. To use its entities, pass it as "
            "--entities-from."
        )
    frozen = nlp.config["training"]["frozen_components"]
    return Source(locate(pipeline), nlp, nlp.pipe_names, frozen)


def freeze_untaught(base: Source, given_entities: bool) -> Source:
    """Only the components that the annotation can teach go on training, with their encoders."""
    trained = {pipe.name for pipe in extractors(base.nlp) if pipe.name in base.components}
    trained |= set(() if given_entities else base.entity_finders).difference(base.frozen)
    detached = []
    for name, pipe in base.nlp.pipeline:
        listeners = getattr(pipe, "listening_components", ())
        if trained.intersection(listeners):
            detached += [listener for listener in listeners if listener not in trained]
            trained.add(name)
    frozen = [name for name in base.components if name not in trained]
    return replace(base, frozen=frozen, detached=detached)


def match_entities(
    source: Source, records: Sequence[Record], scheme: LabelScheme, type_map: Mapping[str, str]
) -> Entities:
    """Pair the source's entity types with the data's: by `type_map`, else by name in any case."""
    spans_key, theirs = _found_types(source, records)
    for name, known, given in (
        ("source", theirs, type_map),
        ("data", scheme.types, type_map.values()),
    ):
        if unknown := sorted(set(given).difference(known)):
            raise RelextError(
                f"--type-map names {', '.join(unknown)}, but the {name}'s entity types are "
                f"{', '.join(sorted(known))}."
            )
    ours = {name.casefold(): name for name in scheme.types} | {name: name for name in scheme.types}
    by_name = {name: ours.get(name) or ours.get(name.casefold()) for name in sorted(theirs)}
    pairs = {name: own for name, own in by_name.items() if own} | dict(type_map)
    found = set(pairs.values())
    if not any({head, tail} <= found for head, _, tail in scheme.triples):
        raise RelextError(
            f"{source.location} finds {', '.join(sorted(theirs)) or 'no entities'}, but the "
            f"relations join {', '.join(_related_types(scheme))}. Pair the two with "
            "--type-map THEIRS=YOURS."
        )
    renamed = [f"{name} as {own}" for name, own in pairs.items() if name != own]
    reason = f"those of {source.location}, unchanged" + "".join(f", {pair}" for pair in renamed)
    if missing := [name for name in _related_types(scheme) if name not in found]:
        reason += f". It finds no {', '.join(missing)}, whose relations will be missed"
    return Entities(spans_key, pairs, f"{reason}.")


def after_base(decisions: Decisions, base: Source, records: Sequence[Record]) -> Decisions:
    """Widen the data's settings, so that the pipeline can still say all that it could before."""
    extractor = extractors(base.nlp)[-1]
    types = {entity.label for record in records for entity in record.entities or ()}
    for name in set(base.entity_finders).difference(base.frozen):
        if base.nlp.get_pipe_meta(name).factory.startswith("spancat"):
            check_span_labels(name, base.nlp.get_pipe(name).labels, types)  # type: ignore[attr-defined]

    reasons = {topic: decisions.reasons[topic] for topic in ("Relations", "Labels", "Symmetry")}
    exclusive = decisions.exclusive and extractor.exclusive
    if decisions.exclusive != exclusive:
        reasons["Labels"] = "independent, as in the base."
    proposer, old_limit = decisions.proposer, getattr(extractor.proposer, "max_sentences", None)
    reasons["Candidates"] = decisions.reasons["Candidates"]
    limit = proposer.max_sentences
    if limit is not None and (old_limit is None or old_limit > limit):
        proposer = replace(proposer, max_sentences=old_limit)
        reasons["Candidates"] = "pairs as far apart as in the base."
    if getattr(extractor.proposer, "self_pairs", False):
        proposer = replace(proposer, self_pairs=True)
    unchanged = ", unchanged" if set(base.entity_finders) <= set(base.frozen) else ""
    reasons["Entities"] = (
        decisions.reasons["Entities"]
        if not base.entity_finders
        else f"found by the base's {', '.join(base.entity_finders)}{unchanged}."
    )
    labels = {str(r.label) for record in records for r in record.positive_relations()}
    changes = {
        "New labels: {}.": labels.difference(extractor.labels),
        "New entity types: {}.": types.difference(extractor.entity_types),
        "The data has no {}, which the pipeline will unlearn: mix in some of the old training "
        "data to keep them.": set(extractor.labels) - labels | set(extractor.entity_types) - types,
    }
    notes = [text.format(", ".join(sorted(names))) for text, names in changes.items() if names]
    reasons["Base"] = " ".join([f"{base.location} is fine-tuned.", *notes])
    return replace(decisions, exclusive=exclusive, proposer=proposer, reasons=reasons)


def _found_types(source: Source, records: Sequence[Record]) -> tuple[str | None, set[str]]:
    """Components need not declare their labels, so the pipeline is also tried on some texts."""
    nlp = source.nlp
    declared: dict[str | None, set[str]] = {}
    for name in source.entity_finders:
        pipe = nlp.get_pipe(name)
        is_flat = getattr(pipe, "annotate_ents", not getattr(pipe, "key", None))
        if isinstance(pipe, EntityTagger) and pipe.key:
            return pipe.key, set(pipe.labels)
        key = None if is_flat else getattr(pipe, "key", None)
        declared[key] = declared.get(key, set()) | set(getattr(pipe, "labels", ()))
    texts = [record.text[:_CHARACTERS_TRIED] for record in records[:_TEXTS_TRIED] if record.text]
    with nlp.select_pipes(enable=source.components):
        flat = {span.label_ for doc in nlp.pipe(texts) for span in doc.ents}
    flat |= declared.pop(None, set())
    return (None, flat) if flat or not declared else declared.popitem()


def _related_types(scheme: LabelScheme) -> list[str]:
    return sorted({name for head, _, tail in scheme.triples for name in (head, tail)})
