"""Errors that users can act on. Commands print them without a traceback."""

import importlib
from types import ModuleType


class RelextError(ValueError):
    """Something is wrong with the user's data, settings or installation."""


class RecordError(RelextError):
    """One record is broken. The message gives the cause."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or name the extra that installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise RelextError(
            f"This needs {module}. Install spacy-relext with its '{extra}' extra: "
            f'pip install ".[{extra}]" in a clone.'
        ) from error
