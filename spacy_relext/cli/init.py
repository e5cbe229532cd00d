"""`spacy relext init`"""

import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from ..records.errors import RelextError
from . import options
from .reading_options import Reading, reads_data


@reads_data
def init_command(
    data: options.Data,
    output: Annotated[
        Path, Option("--output", "-o", help="The folder for train.spacy, dev.spacy and config.cfg.")
    ],
    dev: options.Dev = None,
    dev_share: Annotated[
        float | None,
        Option(help="The share of documents to hold out as dev data.", show_default="0.15"),
    ] = None,
    seed: options.Seed = 0,
    labels: Annotated[
        list[str] | None, Option(help="Learn only these relation labels, separated by commas.")
    ] = None,
    symmetric: options.Symmetric = None,
    max_sentences: options.MaxSentences = None,
    lang: options.Lang = None,
    optimize: Annotated[
        Literal["accuracy", "efficiency"] | None,
        Option(
            help="Fine-tune an encoder, or train a fast model on static word vectors.",
            show_default="accuracy",
        ),
    ] = None,
    vectors: Annotated[
        str | None,
        Option(help="For efficiency: the Hugging Face model whose vectors to use, or `none`."),
    ] = None,
    encoder: Annotated[
        str | None, Option(help="For accuracy: the Hugging Face encoder to fine-tune.")
    ] = None,
    given_entities: Annotated[
        bool | None,
        Option(
            "--given-entities/--find-entities",
            help="Train only relations, or an entity recogniser too. The data decides if left out.",
            show_default=False,
        ),
    ] = None,
    entities_from: Annotated[
        str | None, Option(help="A pipeline whose entities to use unchanged.")
    ] = None,
    type_map: Annotated[
        list[str] | None,
        Option(metavar="THEIRS=YOURS", help="Your names for the types of --entities-from."),
    ] = None,
    base: Annotated[str | None, Option(help="A trained relation pipeline to fine-tune.")] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace the three files if they exist.")
    ] = False,
    *,
    reading: Reading,
) -> None:
    """Turn annotations into data and a config that are ready for `spacy train`."""
    from ..formats import Report
    from ..inspection.text import format_reasons
    from ..starter import prepare_training

    report = Report()
    preparation = prepare_training(
        data,
        output,
        dev=dev,
        dev_share=dev_share,
        seed=seed,
        labels=options.split_commas(labels),
        symmetric=options.split_commas(symmetric),
        max_sentences=max_sentences,
        lang=lang,
        optimize=optimize,
        vectors=vectors,
        encoder=encoder,
        given_entities=given_entities,
        entities_from=entities_from,
        type_map=dict(map(_type_pair, options.split_commas(type_map))),
        base=base,
        overwrite=overwrite,
        report=report,
        **reading,
    )
    train = ["spacy", "train", str(preparation.config), "--output", str(output / "trained")]
    typer.echo(f"{report}\n\n{format_reasons(preparation.reasons)}\n")
    typer.echo(f"Wrote train.spacy, dev.spacy and config.cfg to {output}. Train with:\n")
    typer.secho(f"    {shlex.join(train)}", bold=True)


def _type_pair(text: str) -> tuple[str, str]:
    theirs, _, yours = map(str.strip, text.partition("="))
    if not (theirs and yours):
        raise RelextError(f"--type-map takes THEIRS=YOURS, not '{text}'.")
    return theirs, yours
