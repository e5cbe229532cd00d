"""`spacy relext evaluate`"""

import json
from contextlib import ExitStack
from itertools import starmap
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ..records.errors import RelextError
from . import options
from .reading_options import Reading, reads_data
from .replacing import METRICS_OPENING, PAGE_OPENING, replacing

_HEADINGS = ("P", "R", "F1", "TP", "FP", "FN")
_GAP = [""] * (1 + len(_HEADINGS))


@reads_data
def evaluate_command(
    model: options.Model,
    data: Annotated[list[Path], Argument(help="Gold data in any readable format.")],
    given_entities: Annotated[
        bool, Option("--given-entities", help="Take the entities from the data.")
    ] = False,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write the scores to this JSON file.")
    ] = None,
    report: Annotated[Path | None, Option(help="Write an error report to this HTML file.")] = None,
    gpu_id: options.GpuId = -1,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace files other than earlier scores and reports.")
    ] = False,
    *,
    reading: Reading,
) -> None:
    """Score a pipeline's relations and entities against gold data."""
    from ..formats import read_records
    from ..pipeline.evaluation import evaluate
    from ..pipeline.loading import load_pipeline

    if output and report and output.resolve() == report.resolve():
        raise RelextError("--output and --report name the same file.")
    # Outputs are claimed first, so that a bad path does not cost a whole run.
    with ExitStack() as stack:
        metrics, page = (
            path and stack.enter_context(replacing(path, opening, overwrite=overwrite))
            for path, opening in ((output, METRICS_OPENING), (report, PAGE_OPENING))
        )
        records = read_records(data, **reading)
        nlp = load_pipeline(model, gpu_id=gpu_id)
        evaluation = evaluate(nlp, records, given_entities=given_entities)
        scores = evaluation.to_json()
        _print_scores(scores)
        if metrics:
            content = json.dumps({"written_by": "spacy-relext", **scores}, indent=2)
            metrics.write_text(f"{content}\n", encoding="utf-8")
        if page:
            from ..display import render_report

            render_report(evaluation, title=f"Error report: {model}").save(page)
    for path in filter(None, (output, report)):
        typer.echo(f"Wrote {path}.")


def _print_scores(scores: dict[str, Any]) -> None:
    from ..scoring.tables import score_tables
    from ..text.columns import text_table

    source = "given" if scores["given_entities"] else "found by the pipeline"
    typer.echo(f"Documents: {scores['documents']:,}. Entities: {source}.")
    if skipped := scores["unannotated_documents"]:
        typer.echo(f"Skipped for lack of relation annotation: {skipped:,}.")
    micro = scores["relations"]["by_mention"]["micro"]
    if not micro["tp"] + micro["fn"]:
        typer.echo("The data has no gold relations, so every prediction is a false alarm.")
    for table in score_tables(scores):
        rows = [row for group in table.groups for row in (_GAP, *starmap(_row, group.items()))][1:]
        typer.echo(f"\n{text_table((table.title, *_HEADINGS), rows) if rows else table.title}")
        if table.note:
            typer.echo(table.note)
    ece, candidates = scores["calibration"]["ece"], scores["calibration"]["candidates"]
    typer.echo(f"\nCalibration error (ECE): {ece:.3f}. Candidates scored: {candidates:,}.")


def _row(name: str, scores: dict[str, Any]) -> list[str]:
    counts = [f"{scores[key]:,}" if key in scores else "" for key in ("tp", "fp", "fn")]
    return [name, *(f"{100 * scores[key]:.2f}" for key in "prf"), *counts]
