"""`spacy relext extract`"""

import multiprocessing
import sys
import time
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from . import options
from .reading_options import Reading, reads_data

if TYPE_CHECKING:
    from ..mining import Outcome

SOME_SKIPPED = 3
INTERRUPTED = 130
_ERRORS_SHOWN = 5


@reads_data
def extract_command(
    model: options.Model,
    inputs: Annotated[list[Path], Argument(help="Files, folders or .gz; - for standard input.")],
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            help="Documents in any writable format, a table (.csv, .tsv, .parquet), or - for "
            "standard output.",
        ),
    ],
    given_entities: Annotated[
        bool, Option("--given-entities", help="Take the entities from the input.")
    ] = False,
    threshold: Annotated[
        float | None,
        Option(min=0, max=1, help="The least score of a relation, in place of the pipeline's."),
    ] = None,
    output_format: Annotated[
        str | None, Option("--to", help="The output's format, if its name does not give it.")
    ] = None,
    workers: Annotated[
        int | None, Option(min=1, help="Processes to use: by default 1, or every CPU with --ray.")
    ] = None,
    gpu_id: options.GpuId = -1,
    ray: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Ray cluster, or on 'auto'.")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Go on with an unfinished run.")] = False,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace an existing output or unfinished run.")
    ] = False,
    batch_size: Annotated[int, Option(min=1, help="The most documents in a batch.")] = 64,
    code: Annotated[
        Path | None, Option("--code", "-c", help="A Python file that registers custom components.")
    ] = None,
    *,
    reading: Reading,
) -> None:
    """Find the relations in a corpus. Exits with 3 if some records had to be skipped."""
    from tqdm import tqdm

    from ..formats import BrokenRecord, Report
    from ..formats.common.files import is_stream
    from ..mining import extract_to_file

    # Workers share what their fork server has imported. It passes over what is not installed.
    multiprocessing.set_forkserver_preload(["spacy_relext.mining", "spacy_transformers"])
    is_piped = is_stream(output)
    report, errors, started = Report(), count(1), time.monotonic()
    bar: tqdm | None = None

    def show_progress(documents: int, expected: int | None) -> None:
        nonlocal bar
        if bar is None:
            bar = tqdm(initial=documents, unit=" docs", smoothing=0, leave=False, disable=None)
        bar.total = expected and max(expected, documents)
        bar.update(documents - bar.n)

    def show_error(broken: BrokenRecord) -> None:
        if is_piped or next(errors) <= _ERRORS_SHOWN:
            tqdm.write(f"Skipped {broken}", file=sys.stderr)

    try:
        outcome = extract_to_file(
            model,
            inputs,
            output,
            given_entities=given_entities,
            threshold=threshold,
            output_format=output_format,
            workers=workers,
            gpu_id=gpu_id,
            ray=ray,
            resume=resume,
            overwrite=overwrite,
            batch_size=batch_size,
            code=code,
            report=report,
            on_error=show_error,
            on_progress=show_progress,
            **reading,
        )
    except KeyboardInterrupt:
        hint = "" if is_piped else " --resume goes on from here."
        tqdm.write(f"Interrupted.{hint}", file=sys.stderr)
        raise typer.Exit(INTERRUPTED) from None
    finally:
        if bar is not None:
            bar.close()
    report.lost.pop("broken records", None)  # The summary counts them, with the oversized ones.
    lines = [report.notes(), *_summary(outcome, time.monotonic() - started)]
    typer.echo("\n".join(filter(None, lines)), err=is_piped)
    if not is_piped:
        typer.echo(f"Wrote {output}.")
    if outcome.skipped:
        raise typer.Exit(SOME_SKIPPED)


def _summary(outcome: Outcome, seconds: float) -> list[str]:
    earlier = outcome.resumed_documents
    rate = (outcome.documents - earlier) / seconds
    lines = [
        f"Documents: {outcome.documents:,}"
        + (f" ({earlier:,} before resuming)" if earlier else ""),
        f"Relations: {outcome.relations:,}",
        f"Time: {seconds:,.1f} s ({rate:,.1f} documents a second)",
    ]
    if outcome.skipped:
        where = f" (see {outcome.errors})" if outcome.errors else ""
        lines.append(f"Skipped records: {outcome.skipped:,}{where}")
    return lines
