"""Compare predicted records with gold ones. Nothing here knows of spaCy."""

from .calibration import calibration_error
from .counts import Counts
from .matching import MatchBy, Outcome, match_relations
from .relations import RelationScores

__all__ = [
    "Counts",
    "MatchBy",
    "Outcome",
    "RelationScores",
    "calibration_error",
    "match_relations",
]
