"""From annotations to a folder that `spacy train` can run."""

from .preparing import Preparation, prepare_training
from .split import split_records
from .teaching import teach

__all__ = ["Preparation", "prepare_training", "split_records", "teach"]
