"""The record that stands between every file format and spaCy. Nothing here knows of either."""

from .record import (
    FORMAT_VERSION,
    NEGATIVE_LABELS,
    Entity,
    Evidence,
    Mention,
    Offsets,
    Passage,
    Record,
    Relation,
)

__all__ = [
    "FORMAT_VERSION",
    "NEGATIVE_LABELS",
    "Entity",
    "Evidence",
    "Mention",
    "Offsets",
    "Passage",
    "Record",
    "Relation",
]
