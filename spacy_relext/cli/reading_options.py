"""The options of `read_records`, which every command that reads data takes."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from ..formats.common.registry import entries

Reading = dict[str, Any]


def _options(
    *,
    format: Annotated[
        str | None,
        Option(
            "--from",
            help=f"The input's format, if it is not recognised: {', '.join(sorted(entries()))}.",
        ),
    ] = None,
    text_field: Annotated[
        str | None, Option(help="The text's column or key. Join several with commas.")
    ] = None,
    id_field: Annotated[str | None, Option(help="The document id's column or key.")] = None,
    pair_fields: Annotated[
        str | None,
        Option(metavar="HEAD,TAIL,LABEL", help="The columns of a table with a pair on each row."),
    ] = None,
    relations_file: Annotated[
        Path | None, Option(help="PubTator relation lines kept in a file of their own.")
    ] = None,
    annotator: Annotated[
        str | None, Option(help="Read only this annotator's work (id, name or e-mail).")
    ] = None,
    encoding: Annotated[str, Option(help="The encoding of the input.")] = "utf-8",
) -> None: ...


def reads_data(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command these options, which it then gets as the one argument `reading`."""
    shared = inspect.signature(_options).parameters
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "reading"]

    @wraps(command)
    def run(**arguments: Any) -> None:
        command(reading={name: arguments.pop(name) for name in shared}, **arguments)

    run.__signature__ = inspect.Signature([*own, *shared.values()])  # type: ignore[attr-defined]
    return run
