"""Add a trained relation extractor to another pipeline."""

from collections.abc import Mapping
from pathlib import Path

from spacy.language import Language
from spacy.util import load_model_from_config

from ..records.errors import RelextError
from .factory import config_map
from .loading import load_pipeline
from .relation_extractor import RelationExtractor, extractors


def add_extractor(
    nlp: Language,
    source: str | Path | Language,
    *,
    type_map: Mapping[str, str] | None = None,
    spans_key: str | None = None,
    name: str = "relation_extractor",
) -> RelationExtractor:
    """Append `source`'s relation extractor to `nlp`, with a private copy of its encoder.

    `type_map` maps the entity types of `nlp` to the extractor's. Mentions come from `doc.ents`,
    or from `doc.spans[spans_key]`.
    """
    if isinstance(source, Language):
        # Detaching the encoder changes a pipeline, so work on a copy.
        source = load_model_from_config(source.config).from_bytes(source.to_bytes())
    else:
        source = load_pipeline(source)
    names = [extractor.name for extractor in extractors(source)]
    if not names:
        raise RelextError(f"The source has no relation extractor, only {source.component_names}.")
    for encoder_name, encoder in source.components:
        if names[0] in getattr(encoder, "listening_components", ()):
            source.replace_listeners(encoder_name, names[0], ["model.tok2vec"])
    trained = source.get_pipe(names[0])
    assert isinstance(trained, RelationExtractor)
    reads_vectors = any(node.name == "static_vectors" for node in trained.model.walk())
    if reads_vectors and source.vocab.vectors.size:
        _share_vectors(source, nlp)

    config = dict(source.config.interpolate()["components"][names[0]])
    del config["factory"]
    config |= {"type_map": config_map(type_map or {}), "spans_key": spans_key}
    extractor = nlp.add_pipe("relext", name, config=config)
    assert isinstance(extractor, RelationExtractor)
    try:
        extractor.from_bytes(trained.to_bytes(exclude=["vocab"]), exclude=["vocab"])
        extractor.source.type_numbers(extractor.scheme)
    except RelextError:
        nlp.remove_pipe(name)
        raise
    return extractor


def _share_vectors(source: Language, nlp: Language) -> None:
    theirs, ours = (each.vocab.vectors.to_bytes(exclude=["strings"]) for each in (source, nlp))
    if not nlp.vocab.vectors.size:
        nlp.vocab.vectors.from_bytes(theirs, exclude=["strings"])
    elif theirs != ours:
        raise RelextError("The extractor was trained with other word vectors than the pipeline's.")
