"""Compare predicted records with gold ones. Nothing here knows of spaCy."""

from .calibration import Calibration, calibration_error
from .counts import Counts
from .entities import EntityScores
from .matching import MatchBy, Outcome, match_relations
from .relations import RelationScores
from .results import Evaluation

__all__ = [
    "Calibration",
    "Counts",
    "EntityScores",
    "Evaluation",
    "MatchBy",
    "Outcome",
    "RelationScores",
    "calibration_error",
    "match_relations",
]
