"""`spacy-relext.Extend.v1`: fit sourced components to new data before they are fine-tuned.

spaCy never initializes a sourced component, and ignores any settings beside its `source`.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from spacy.language import Language
from spacy.training import Example
from spacy.util import resolve_dot_names

from ..doc.storage import SPANS_KEY
from ..records.errors import RelextError
from ..relations.candidates import WindowProposer
from ..training.checkpoints import end_on_a_checkpoint
from .relation_extractor import extractors

_NAME = "spacy-relext.Extend.v1"


def extend_pipeline(nlp: Language, examples: Iterable[Example], names: Sequence[str]) -> Language:
    """Give the named, trained components the labels and entity types of these examples."""
    examples = list(examples)
    for name in names:
        pipe: Any = nlp.get_pipe(name)
        assigns = nlp.get_pipe_meta(name).assigns
        if hasattr(pipe, "extend"):
            pipe.extend(examples)
        elif "doc.ents" in assigns and hasattr(pipe, "add_label"):
            docs = [example.reference for example in examples]
            is_nested = getattr(pipe, "key", None)
            found = (doc.spans.get(SPANS_KEY, ()) if is_nested else doc.ents for doc in docs)
            for label in sorted({span.label_ for spans in found for span in spans}):
                pipe.add_label(label)
        elif "doc.spans" in assigns and hasattr(pipe, "add_label"):
            spans = (span for eg in examples for span in eg.reference.spans.get(SPANS_KEY, ()))
            check_span_labels(name, pipe.labels, {span.label_ for span in spans})
    return nlp


def check_span_labels(name: str, known: Iterable[str], wanted: set[str]) -> None:
    if new := sorted(wanted.difference(known)):
        raise RelextError(
            f"'{name}' is a span categorizer, which cannot take new entity types once trained: "
            f"{', '.join(new)}. Train a new pipeline, or fine-tune with given entities."
        )


def make_extend_callback(
    symmetric: Sequence[str] = (),
    exclusive: bool | None = None,
    proposer: dict[str, Any] | None = None,
) -> Callable[[Language], Language]:
    """For `[initialize.after_init]`. The settings replace those of the relation extractors."""
    return partial(_extend_sourced, symmetric, exclusive, proposer)


def apply_fine_tuning_settings(nlp: Language) -> None:
    """Give the extractors the settings that the pipeline's own Extend callback will."""
    block = dict(nlp.config.interpolate()["initialize"]["after_init"] or {})
    if block.pop("@callbacks", None) == _NAME:
        _configure(nlp, **block)


def _extend_sourced(
    symmetric: Sequence[str], exclusive: bool | None, proposer: dict[str, Any] | None, nlp: Language
) -> Language:
    _configure(nlp, symmetric, exclusive, proposer)
    config = nlp.config.interpolate()
    (corpus,) = resolve_dot_names(config, [config["training"]["train_corpus"]])
    # While spaCy initializes the new components, it disables the sourced and the frozen ones.
    names = [name for name in nlp.disabled if name not in config["training"]["frozen_components"]]
    examples = list(corpus(nlp))
    end_on_a_checkpoint(nlp, examples)
    return extend_pipeline(nlp, examples, names)


def _configure(
    nlp: Language,
    symmetric: Sequence[str] = (),
    exclusive: bool | None = None,
    proposer: dict[str, Any] | None = None,
) -> None:
    """Change both the component and its config, from which the saved pipeline is rebuilt."""
    for extractor in extractors(nlp):
        config = nlp.get_pipe_config(extractor.name)
        # Not "all" from the old config: that spoke of the old labels.
        config["symmetric"] = list(dict.fromkeys([*extractor.symmetric_labels, *symmetric]))
        extractor.declared_symmetric = config["symmetric"]
        if exclusive is not None:
            extractor.exclusive = config["exclusive"] = exclusive
        if proposer:
            if not isinstance(extractor.proposer, WindowProposer):
                raise RelextError(f"{_NAME} can change only a WindowProposer's settings.")
            extractor.proposer = replace(extractor.proposer, **proposer)
            config["proposer"] = {**config["proposer"], **proposer}
