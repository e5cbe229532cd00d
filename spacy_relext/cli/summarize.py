"""`spacy relext summarize`"""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option


def summarize_command(
    results: Annotated[list[Path], Argument(help="What `extract` wrote: tables or documents.")],
    output: Annotated[Path, Option("--output", "-o", help="A .csv, .tsv or .parquet file.")],
    min_score: Annotated[
        float | None, Option(min=0, max=1, help="Leave out relations that score less.")
    ] = None,
    min_documents: Annotated[
        int, Option(min=1, help="Leave out findings from fewer documents.")
    ] = 1,
    all_sources: Annotated[
        bool, Option("--all-sources", help="Give a finding a row for each of its documents.")
    ] = False,
    memory_limit: Annotated[str, Option(help="Use the disk beyond this much memory.")] = "2GB",
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing output.")] = False,
) -> None:
    """List each distinct (head, label, tail) with its number of documents and best evidence."""
    from ..mining.summary import summarize

    findings = summarize(
        results,
        output,
        min_score=min_score,
        min_documents=min_documents,
        all_sources=all_sources,
        memory_limit=memory_limit,
        overwrite=overwrite,
    )
    typer.echo(f"Wrote {findings:,} finding{'' if findings == 1 else 's'} to {output}.")
