"""`spacy relext debug`"""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from . import options
from .reading_options import Reading, reads_data


@reads_data
def debug_command(
    data: options.Data,
    dev: options.Dev = None,
    config: Annotated[
        Path | None, Option(help="Take the tokenizer and candidate rule from this config.")
    ] = None,
    symmetric: options.Symmetric = None,
    max_sentences: options.MaxSentences = None,
    lang: options.Lang = None,
    verbose: Annotated[
        bool, Option("--verbose", "-V", help="List every entity type and type pair.")
    ] = False,
    *,
    reading: Reading,
) -> None:
    """Show what is in annotated data, and what will hurt training."""
    from ..formats import Report
    from ..inspection import inspect_data
    from ..inspection.text import sections

    report = Report()
    inspection = inspect_data(
        data,
        dev=dev,
        config=config,
        symmetric=options.split_commas(symmetric),
        max_sentences=max_sentences,
        lang=lang,
        report=report,
        **reading,
    )
    typer.echo(report)
    for heading, text in sections(inspection, verbose=verbose):
        typer.secho(f"\n== {heading} ==", bold=True)
        typer.echo(text)
