"""`spacy relext convert`"""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option


def convert_command(
    inputs: Annotated[list[Path], Argument(help="Files, folders or .gz; - for standard input.")],
    output: Annotated[
        Path, Option("--output", "-o", help="A file, a folder for brat, or - for standard output.")
    ],
    input_format: Annotated[
        str | None,
        Option(
            "--from",
            help="jsonl, spacy, pubtator, bioc, bioc-xml, bioc-json, brat, prodigy, labelstudio, "
            "semeval, i2b2, docred, scierc, pubmed, medline, csv, text or lines. "
            "Recognised from name and content if left out.",
        ),
    ] = None,
    output_format: Annotated[
        str | None,
        Option(
            "--to",
            help="jsonl, spacy, pubtator, bioc-xml, bioc-json, brat, prodigy or labelstudio. "
            "Taken from the output's name if left out.",
        ),
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing output.")] = False,
    skip_broken: Annotated[
        bool, Option("--skip-broken", help="Report broken records and carry on.")
    ] = False,
    text_field: Annotated[
        str | None, Option(help="The text's column or key. Join several with commas.")
    ] = None,
    id_field: Annotated[str | None, Option(help="The document id's column or key.")] = None,
    relations_file: Annotated[
        Path | None, Option(help="PubTator relation lines kept in a file of their own.")
    ] = None,
    annotator: Annotated[
        str | None, Option(help="Read only this Label Studio annotator (id or e-mail).")
    ] = None,
    encoding: Annotated[str, Option(help="The encoding of the input.")] = "utf-8",
    lang: Annotated[str, Option(help="The tokenizer for .spacy and Prodigy output.")] = "en",
) -> None:
    """Convert annotations or texts from one format to another."""
    from ..formats import Report, read_records, write_records

    report = Report()
    records = read_records(
        inputs,
        format=input_format,
        report=report,
        on_error=(lambda broken: typer.echo(f"Skipped {broken}", err=True))
        if skip_broken
        else None,
        text_field=text_field,
        id_field=id_field,
        relations_file=relations_file,
        annotator=annotator,
        encoding=encoding,
    )
    write_records(
        records, output, format=output_format, report=report, overwrite=overwrite, lang=lang
    )
    is_piped = str(output) == "-"
    typer.echo(report, err=is_piped)
    if not is_piped:
        typer.echo(f"Wrote {output}.")
