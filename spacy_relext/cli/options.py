"""The options that several commands share."""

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
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="For the split and training.")]
GpuId = Annotated[int, Option("--gpu-id", "-g", help="A GPU, or -1 for the CPU.")]
Model = Annotated[str, Argument(help="An installed pipeline or its folder.")]
Lang = Annotated[str | None, Option(help="The texts' language.", show_default="en")]


def split_commas(values: list[str] | None) -> list[str]:
    """An option may be repeated, and each value may list several names."""
    return [name for value in values or () for name in map(str.strip, value.split(",")) if name]
