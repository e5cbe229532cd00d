"""`spacy relext view`"""

from itertools import islice
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..records.errors import RelextError
from .reading_options import Reading, reads_data
from .replacing import PAGE_OPENING, replacing


@reads_data
def view_command(
    data: Annotated[list[Path], Argument(help="Results or annotations in any readable format.")],
    output: Annotated[Path, Option("--output", "-o", help="The HTML file to write.")],
    gold: Annotated[
        list[Path] | None,
        Option(help="Gold data, to mark hits, misses and false alarms. May be repeated."),
    ] = None,
    by_id: Annotated[
        bool, Option("--by-id", help="Compare with the gold data by id, not by mention.")
    ] = False,
    limit: Annotated[int | None, Option(min=1, help="Show only this many documents.")] = None,
    title: Annotated[str | None, Option(help="The page's title.")] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace a file other than an earlier page.")
    ] = False,
    *,
    reading: Reading,
) -> None:
    """Draw entities and relations on one self-contained page."""
    from ..display import render
    from ..formats import read_records

    if by_id and not gold:
        raise RelextError("--by-id needs --gold.")
    with replacing(output, PAGE_OPENING, overwrite=overwrite) as draft:
        page = render(
            islice(read_records(data, **reading), limit),
            gold=read_records(gold) if gold else None,
            by="id" if by_id else "mention",
            title=title or ", ".join(path.name for path in data[:3]),
        )
        page.save(draft)
    typer.echo(f"Wrote {output}.")
