"""A trainable, document-level relation extractor for spaCy."""

import importlib
from typing import Any

from . import docs as docs  # Registers `doc._.relations`.

# Imported on first use: spaCy imports this package whenever it starts.
_HOMES = {
    "Entity": "records",
    "Mention": "records",
    "Record": "records",
    "Relation": "records",
    "RelextError": "errors",
    "get_entities": "docs",
    "gold_doc": "docs",
    "input_doc": "docs",
    "set_entities": "docs",
    "set_relations": "docs",
    "to_record": "docs",
    "add_extractor": "pipeline.reuse",
    "calibrate": "pipeline.calibrate",
    "read_records": "formats",
    "write_records": "formats",
    "evaluate": "evaluation",
    "extract_records": "extract",
    "extract_to_file": "extract",
    "relation_rows": "extract",
    "summarize": "summary",
    "render": "pages",
    "render_report": "pages",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)
