"""From input files to an output, on any back end."""

import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, nullcontext
from dataclasses import asdict, dataclass
from itertools import accumulate, chain
from pathlib import Path
from typing import Any

from ..formats import BrokenRecord, Report, input_files
from ..formats.common.files import check_free
from ..formats.common.inputs import Paths
from ..formats.common.report import Cursor
from ..formats.common.source import STANDARD_STREAM, suffix
from ..records.errors import RelextError
from .batches import BATCH_SIZE, Chunk, Position
from .checkpoints import Totals, add_notes, open_run
from .earlier_results import RECOGNISED, holds_results, is_run_file
from .job import Job
from .output import Output
from .processes import local_chunks
from .ray_cluster import check_address, cluster_chunks
from .shards import files_digest, is_pipe, make_shards, read_batches

# Gives the chunks after a position. On a cluster, it collects them in the folder.
Chunks = Callable[[Position, Totals, Path | None], Generator[Chunk]]


@dataclass(frozen=True)
class Outcome:
    """What a run has done, before any resumption too. `errors` is the file of skipped records."""

    documents: int
    relations: int
    skipped: int
    resumed_documents: int
    errors: Path | None


def extract_to_file(
    model: str | Path,
    inputs: Paths,
    output: str | Path,
    *,
    given_entities: bool = False,
    threshold: float | None = None,
    output_format: str | None = None,
    workers: int | None = None,
    gpu_id: int = -1,
    ray: str | None = None,
    resume: bool = False,
    overwrite: bool = False,
    batch_size: int = BATCH_SIZE,
    code: str | Path | None = None,
    report: Report | None = None,
    on_error: Callable[[BrokenRecord], None] | None = None,
    on_progress: Callable[[int, int | None], None] | None = None,
    **reading: Any,
) -> Outcome:
    """Run a saved pipeline over files, and write the results in the input's order.

    The output is any writable format or, named `.csv`, `.tsv` or `.parquet`, a row for each
    relation. It appears once it is complete; until then `resume` can go on after any failure.
    Records that cannot be read or annotated go to an errors file beside it, and to `on_error`.

    `threshold` is the least score of a relation, in place of the pipeline's own thresholds.
    `workers` is the number of processes: one by default or, with the address of a `ray` cluster,
    one for each of its CPUs. `code` is a Python file that registers custom components.
    `on_progress` gets the number of documents done, and an estimate of their total if there is
    one. `reading` takes the options of `read_records`, such as `format` and `text_field`.
    """
    if workers is not None and workers < 1:
        raise RelextError(f"There must be at least one worker, not {workers}.")
    if ray:
        check_address(ray)
    target, notes = Output.named(output, output_format), report or Report()
    files = _files_to_mine(inputs, target, reading.get("format"), notes)
    companions = filter(None, (code, reading.get("relations_file")))
    check_free(output, overwrite=True, inputs=[*files, *companions])
    script = Path(code) if code else None
    options = given_entities, threshold, batch_size, gpu_id, reading
    job = Job(str(model), target, script, *options, has_several_files=len(files) > 1)
    if ray and (target.is_stream or any(map(is_pipe, files))):
        raise RelextError("Ray workers read and write files, not pipes or standard streams.")
    if resume and target.is_stream:
        raise RelextError("Only a run that writes to a file can be resumed.")

    def chunks(start: Position, totals: Totals, parts: Path | None) -> Generator[Chunk]:
        """Tell the callbacks of each chunk once the caller has added it to `totals`."""
        shards = make_shards(files)  # This scans PubMed files, so every quick check comes first.
        rest, progress = shards[start.shard :], on_progress or (lambda *_: None)
        if ray and parts:
            source = cluster_chunks(job, rest, start, parts, ray, workers)
        else:
            batches = chain.from_iterable(read_batches(job, shard, start) for shard in rest)
            source = local_chunks(job, batches, workers or 1)
        sizes, expected = [0, *accumulate(shard.size or 0 for shard in shards)], None
        progress(totals.documents, expected)
        with closing(source):
            for chunk in source:
                yield chunk
                if not chunk.end.items and sizes[chunk.end.shard]:
                    expected = totals.documents * sizes[-1] // sizes[chunk.end.shard]
                if on_error:
                    for broken in chunk.broken:
                        on_error(broken)
                progress(totals.documents, expected)
        add_notes(notes, asdict(totals.notes))

    if target.is_stream:
        totals, resumed = _to_stream(job, chunks, notes), 0
    else:
        totals, resumed = _to_file(job, chunks, notes, files, resume=resume, overwrite=overwrite)
    errors = target.errors if totals.skipped and not target.is_stream else None
    if totals.skipped and not totals.documents:
        where = f" See {errors}." if errors else ""
        raise RelextError(f"None of the {totals.skipped:,} records could be processed.{where}")
    if not totals.documents:
        raise RelextError(f"The input holds no documents.\n{notes.notes()}".rstrip())
    if report is None:
        notes.warn_of_losses()
    return Outcome(totals.documents, totals.relations, totals.skipped, resumed, errors)


def _to_file(
    job: Job, chunks: Chunks, notes: Report, files: list[Path], *, resume: bool, overwrite: bool
) -> tuple[Totals, int]:
    """Give the totals, and the number of documents that were done before resuming."""
    fingerprint = {"model": job.model_digest(), "input": files_digest(files), **job.options()}
    with open_run(job.output, fingerprint, resume=resume, overwrite=overwrite) as run:
        totals, resumed = run.state.totals, run.state.totals.documents
        try:
            with closing(chunks(run.state.position, totals, run.parts)) as source:
                for chunk in source:
                    run.add(chunk)
            run.publish(notes, job.language())
        except (RelextError, OSError) as error:
            if not run.has_work:
                raise
            raise RelextError(
                f"{error}\nThe work so far is kept in {run.folder}; --resume goes on from it."
            ) from error
    return totals, resumed


def _to_stream(job: Job, chunks: Chunks, notes: Report) -> Totals:
    output, totals = job.output, Totals()

    def data() -> Iterator[bytes]:
        with closing(chunks(Position(), totals, None)) as source:
            for chunk in source:
                totals.add(chunk)
                yield chunk.data

    if output.is_appendable:
        is_standard = output.path == STANDARD_STREAM
        with nullcontext(sys.stdout.buffer) if is_standard else output.path.open("wb") as file:
            for piece in chain([output.header()], data()):
                file.write(piece)
                file.flush()
    else:
        output.convert(chain.from_iterable(map(bytes.splitlines, data())), notes, job.language())
    return totals


def _files_to_mine(inputs: Paths, output: Output, format: str | None, notes: Report) -> list[Path]:
    """List the input. Earlier results are part of it if they are named, or are all there is."""
    paths = [Path(inputs)] if isinstance(inputs, str | Path) else [Path(path) for path in inputs]
    folders = {path.resolve() for path in paths if path.is_dir()}
    is_recognisable = output.format in ("parquet", RECOGNISED.get(suffix(output.path)))
    if not (output.is_stream or is_recognisable or folders.isdisjoint(output.folder.parents)):
        raise RelextError(
            f"{output.path} is inside an input folder, where a later run would take it for input. "
            "Write it elsewhere, or as .csv or .jsonl."
        )
    files = [file for file in input_files(paths, format, report=notes) if not is_run_file(file)]
    if not files:
        raise RelextError("There are no input files.")
    earlier = set(filter(holds_results, {*files} - {*paths}))
    if len(earlier) == len(files):
        return files
    for file in sorted(earlier):
        Cursor(str(file), notes).lost("files of earlier results, which are mined only if named")
    return [file for file in files if file not in earlier]
