"""The config blocks of the components that `init` adds."""

from collections.abc import Mapping
from typing import Any

from ..inspection.decisions import Decisions
from ..pipeline.factory import config_map
from ..pipeline.recipes import WORD_VECTORS, Block, relation_model, tagger_model
from .config import Variable
from .encoders import Encoder

_LONGEST_SENTENCE = 80


def new_components(
    decisions: Decisions,
    encoder: Encoder | None,
    *,
    finds_entities: bool,
    spans_key: str | None,
    type_map: Mapping[str, str],
    proposer: Mapping[str, Any],
) -> dict[str, Block]:
    """Without an `encoder`, words get static vectors."""
    pretrained = Variable("${paths.pretrained}")
    words = WORD_VECTORS | {"pretrained": pretrained}
    if encoder:
        words = {
            "@architectures": "spacy-relext.Tok2VecTransformer.v2",
            "name": pretrained,
            "width": encoder.width,
            "layers": encoder.layers,
            "frozen_layers": encoder.frozen_layers,
        }
    components: dict[str, Block] = {}
    if finds_entities:
        components["tok2vec"] = {"factory": "tok2vec", "model": words}
        width = Variable("${components.tok2vec.model.width}")
        words = {"@architectures": "spacy.Tok2VecListener.v1", "width": width}
        tagger = tagger_model(words, knows_context=bool(encoder)) | {"nesting": decisions.nesting}
        components["ner"] = {"factory": "relext_tagger", "spans_key": spans_key, "model": tagger}
        if decisions.links_ids:
            components["concept_linker"] = {"factory": "relext_linker", "spans_key": spans_key}
    is_long = decisions.workload.tokens > _LONGEST_SENTENCE
    documents = is_long and decisions.proposer.max_sentences != 0
    components["relation_extractor"] = {
        "factory": "relext",
        "exclusive": decisions.exclusive,
        "symmetric": decisions.scheme.symmetric,
        "spans_key": spans_key,
        "type_map": config_map(type_map),
        "rare_label_boost": 0.0,
        "proposer": {"@misc": "spacy-relext.WindowProposer.v1", **proposer},
        "model": relation_model(words, knows_context=bool(encoder), documents=documents),
    }
    return components
