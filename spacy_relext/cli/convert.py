"""`spacy relext convert`"""

from itertools import chain
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..records.errors import RelextError
from .reading_options import Reading, reads_data


@reads_data
def convert_command(
    inputs: Annotated[list[Path], Argument(help="Files, folders or .gz; - for standard input.")],
    output: Annotated[
        Path, Option("--output", "-o", help="A file, a folder for brat, or - for standard output.")
    ],
    output_format: Annotated[
        str | None,
        Option(
            "--to",
            help="jsonl, spacy, pubtator, bioc-xml, bioc-json, brat, prodigy, labelstudio "
            "or a format that you added. Taken from the output's name if left out.",
        ),
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing output.")] = False,
    skip_broken: Annotated[
        bool, Option("--skip-broken", help="Report broken records and carry on.")
    ] = False,
    text_only: Annotated[
        bool, Option("--text-only", help="Keep the texts, and leave any annotations unread.")
    ] = False,
    lang: Annotated[str, Option(help="The tokenizer for .spacy and Prodigy output.")] = "en",
    *,
    reading: Reading,
) -> None:
    """Convert annotations or texts from one format to another."""
    from ..formats import Report, read_records, write_records
    from ..formats.common.files import check_free

    check_free(
        output, overwrite=overwrite, inputs=[*inputs, *filter(None, [reading["relations_file"]])]
    )
    report = Report()
    records = read_records(
        inputs,
        report=report,
        on_error=(lambda broken: typer.echo(f"Skipped {broken}", err=True))
        if skip_broken
        else None,
        annotations=not text_only,
        **reading,
    )
    first = next(records, None)
    if first is None:
        raise RelextError(f"The input has no documents that can be read.\n{report.notes()}".strip())
    write_records(
        chain([first], records),
        output,
        format=output_format,
        report=report,
        overwrite=overwrite,
        lang=lang,
    )
    is_piped = str(output) == "-"
    typer.echo(report, err=is_piped)
    if not is_piped:
        typer.echo(f"Wrote {output}.")
