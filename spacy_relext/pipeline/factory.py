"""Registers the relation extractor as `relext` and, if that is free, `relation_extractor`."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from spacy.language import Language
from thinc.api import Model

from ..records.errors import RelextError
from ..relations.candidates import Proposer
from ..relations.grouping import Grouper
from .entities import EntitySource
from .recipes import WORD_VECTORS, relation_model
from .relation_extractor import RelationExtractor

_DEFAULT_CONFIG: dict[str, Any] = {
    "model": relation_model(WORD_VECTORS),
    "proposer": {"@misc": "spacy-relext.WindowProposer.v1"},
    "scorer": {"@scorers": "spacy-relext.RelationScorer.v1"},
    "grouper": None,
    "spans_key": None,
    "type_map": {},
    "threshold": None,
    "symmetric": [],
    "exclusive": False,
    "rare_label_boost": 0.0,
}
_SCORE_WEIGHTS: dict[str, Any] = {
    "rel_micro_f": 1.0,
    "rel_micro_p": 0.0,
    "rel_micro_r": 0.0,
    "rel_macro_f": None,
    "rel_per_label": None,
}
# A saved config holds a map as a section, where such keys would come back as something else.
_UNFIT_KEY = re.compile(r"[:=\n]|^[#;\[@\s]|\s$")


def make_relation_extractor(
    nlp: Language,
    name: str,
    model: Model,
    proposer: Proposer,
    scorer: Callable | None,
    grouper: Grouper | None,
    spans_key: str | None,
    type_map: dict[str, str] | list[list[str]],
    threshold: float | dict[str, float] | list[list[str | float]] | None,
    symmetric: list[str],
    exclusive: bool,
    rare_label_boost: float,
) -> RelationExtractor:
    """A map may be a list of [key, value] pairs: the form that can be overridden at load."""
    return RelationExtractor(
        nlp.vocab,
        model,
        name,
        source=EntitySource(spans_key, grouper, _from_config("type_map", type_map)),
        proposer=proposer,
        threshold=_from_config("threshold", threshold),
        symmetric=symmetric,
        exclusive=exclusive,
        rare_label_boost=rare_label_boost,
        scorer=scorer,
    )


def config_map(mapping: Mapping[str, Any]) -> dict[str, Any] | list[list[Any]]:
    """Give a map in a form that a config file can hold: itself, or else its pairs."""
    if any(map(_UNFIT_KEY.search, mapping)):
        return [list(pair) for pair in mapping.items()]
    return dict(mapping)


def _from_config(setting: str, value: Any) -> Any:
    if isinstance(value, dict) and (fit := config_map(value)) != value:
        raise RelextError(
            f"A config file cannot hold the keys of `{setting}`. Give it as pairs: "
            f"{json.dumps(fit)}"
        )
    return dict(value) if isinstance(value, list) else value


# spaCy's rel_component tutorial registers "relation_extractor" too.
for _name in ("relext", "relation_extractor"):
    if not Language.has_factory(_name):
        Language.factory(
            _name,
            assigns=["doc._.relations", "doc._.relext"],
            default_config=_DEFAULT_CONFIG,
            default_score_weights=_SCORE_WEIGHTS,
            func=make_relation_extractor,
        )
