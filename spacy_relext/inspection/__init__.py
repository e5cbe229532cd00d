"""What is in annotated data, what it implies for training, and what will hurt."""

from .inspecting import Inspection, inspect_data
from .problems import Problem

__all__ = ["Inspection", "Problem", "inspect_data"]
