"""A trainable, document-level relation extractor for spaCy."""

import importlib
from typing import Any

from .doc import storage  # noqa: F401  (registers `doc._.relations`)

# Imported on first use: spaCy imports this package whenever it starts.
_HOMES = {
    "Entity": "records",
    "Mention": "records",
    "Record": "records",
    "Relation": "records",
    "RelextError": "records.errors",
    "clear_entities": "doc.storage",
    "get_relations": "doc.storage",
    "get_entities": "doc.storage",
    "gold_doc": "doc.storage",
    "input_doc": "doc.storage",
    "set_entities": "doc.storage",
    "set_relations": "doc.storage",
    "to_record": "doc.storage",
    "add_extractor": "pipeline.reuse",
    "calibrate": "pipeline.calibrate",
    "PairScores": "ml.nn.pairs",
    "scorer_layer": "ml.layers.scorers",
    "WindowProposer": "relations.candidates",
    "read_records": "formats",
    "write_records": "formats",
    "evaluate": "pipeline.evaluation",
    "extract_records": "mining",
    "extract_to_file": "mining",
    "relation_rows": "mining",
    "summarize": "mining.summary",
    "render": "display",
    "render_report": "display",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)
