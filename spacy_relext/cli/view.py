"""`spacy relext view`"""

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
        Option(
            help="Gold data, to mark hits, misses and false alarms. May be repeated. The options "
            "for reading, apart from --from, then describe the gold data."
        ),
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
    inputs = [*data, *(gold or ()), *filter(None, [reading["relations_file"]])]
    # What is compared with gold data is results, which need no options and would fail by them.
    own = {name: reading[name] for name in ("format", "annotator")} if gold else reading
    with replacing(output, PAGE_OPENING, overwrite=overwrite, inputs=inputs) as draft:
        page = render(
            read_records(data, **own),
            gold=read_records(gold, **reading | {"format": None}) if gold else None,
            by="id" if by_id else "mention",
            limit=limit,
            title=title or ", ".join(path.name for path in data[:3]),
        )
        page.save(draft)
    typer.echo(f"Wrote {output}.")
