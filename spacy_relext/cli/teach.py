"""`spacy relext teach`"""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from . import options
from .reading_options import Reading, reads_data


@reads_data
def teach_command(
    teacher: options.Model,
    texts: Annotated[list[Path], Argument(help="Unlabelled texts, in any readable format.")],
    output: Annotated[Path, Option("--output", "-o", help="The folder for the new pipeline.")],
    annotated: Annotated[
        list[Path] | None, Option(help="Your annotations, to learn from too. May be repeated.")
    ] = None,
    given_entities: Annotated[
        bool, Option("--given-entities", help="Take the entities from the input.")
    ] = False,
    vectors: Annotated[
        str | None, Option(help="The Hugging Face model whose word vectors to use, or `none`.")
    ] = None,
    seed: options.Seed = 0,
    gpu_id: options.GpuId = -1,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing output.")] = False,
    *,
    reading: Reading,
) -> None:
    """Train a fast pipeline on what a slower one finds in unlabelled texts."""
    from ..starter import teach

    teach(
        teacher,
        texts,
        output,
        annotated=annotated or (),
        given_entities=given_entities,
        vectors=vectors,
        seed=seed,
        gpu_id=gpu_id,
        overwrite=overwrite,
        **reading,
    )
    typer.echo(f"Wrote {output}.")
