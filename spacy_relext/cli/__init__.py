"""`spacy relext`. Each module parses one command's arguments, calls the library and prints.

spaCy imports this package for every command of its own, so the modules import the library
inside their functions.
"""

import importlib
from collections.abc import Callable
from functools import wraps
from typing import Any

import typer
from spacy.cli import app as spacy_app

from ..records.errors import RelextError

COMMANDS = ("convert", "debug", "init", "teach", "evaluate", "extract", "summarize", "view")

app = typer.Typer(
    name="relext",
    help="Convert data for, train and run a relation extractor.",
    no_args_is_help=True,
)


def _without_traceback(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def run(*args: Any, **kwargs: Any) -> None:
        try:
            command(*args, **kwargs)
        except (RelextError, OSError) as error:
            typer.echo(f"Error: {error}", err=True)
            raise typer.Exit(1) from None

    return run


for _name in COMMANDS:
    _module = importlib.import_module(f"{__name__}.{_name}")
    app.command(_name)(_without_traceback(getattr(_module, f"{_name}_command")))
spacy_app.add_typer(app)
