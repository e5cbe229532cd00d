"""The options that `debug` and `init` share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Data = Annotated[list[Path], Argument(help="Annotated files or folders, in any readable format.")]
Dev = Annotated[list[Path] | None, Option(help="Dev data. Repeat the option for several files.")]
Symmetric = Annotated[
    list[str] | None,
    Option(metavar="LABELS|all", help="Labels that have no direction, separated by commas."),
]
MaxSentences = Annotated[
    int | None,
    Option(min=0, help="The most sentence breaks within a pair. Fitted to the data if left out."),
]
InputFormat = Annotated[
    str | None, Option("--from", help="The data's format, if it is not recognised.")
]
TextField = Annotated[str | None, Option(help="The text's key in JSONL or Label Studio.")]
Annotator = Annotated[
    str | None, Option(help="Read only this Label Studio annotator (id or e-mail).")
]
Encoding = Annotated[str, Option(help="The encoding of the data.")]


def split_commas(values: list[str] | None) -> list[str]:
    """An option may be repeated, and each value may list several names."""
    return [name for value in values or () for name in map(str.strip, value.split(",")) if name]
