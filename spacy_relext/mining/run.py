"""From input files to an output, on any back end."""

import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, nullcontext
from dataclasses import dataclass
from itertools import accumulate, chain
from pathlib import Path
from typing import Any

from ..formats import BrokenRecord, Report, input_files
from ..formats.common.inputs import Paths
from ..formats.common.source import STANDARD_STREAM
from ..records.errors import RelextError
from .batches import BATCH_SIZE
from .chunks import Chunk
from .cluster import Cluster
from .inputs import Position, Shard, files_digest, make_shards, read_batches
from .job import Job
from .output import Output, is_run_file
from .spool import Totals, open_spool
from .workers import local_chunks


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

    `workers` is the number of processes: one by default or, with `ray` (an address or "local"),
    one for each CPU of the cluster. `code` is a Python file that registers custom components.
    `on_progress` gets the number of documents done, and an estimate of their total if there is
    one. `reading` takes the options of `read_records`, such as `format` and `text_field`.
    """
    if workers is not None and workers < 1:
        raise RelextError(f"There must be at least one worker, not {workers}.")
    target, notes = Output.named(output, output_format), report or Report()
    script = Path(code) if code else None
    job = Job(str(model), target, script, given_entities, batch_size, gpu_id, reading)
    files = _input_files(inputs, job, notes)
    run = _Run(job, make_shards(files), workers, ray, notes, on_error, on_progress)
    if ray and (target.is_stream or any(shard.size is None for shard in run.shards)):
        raise RelextError("Ray workers read and write files, not pipes or standard streams.")
    if not target.is_stream:
        outcome = run.to_spool(_fingerprint(job, files), resume=resume, overwrite=overwrite)
    elif resume:
        raise RelextError("Only a run that writes to a file can be resumed.")
    else:
        outcome = run.to_stream()
    if outcome.skipped and not outcome.documents:
        where = f" See {outcome.errors}." if outcome.errors else ""
        raise RelextError(f"None of the {outcome.skipped:,} records could be processed.{where}")
    if report is None:
        notes.warn_of_losses()
    return outcome


@dataclass
class _Run:
    job: Job
    shards: list[Shard]
    workers: int | None
    ray: str | None
    report: Report
    on_error: Callable[[BrokenRecord], None] | None
    on_progress: Callable[[int, int | None], None] | None

    def to_spool(self, fingerprint: dict[str, Any], *, resume: bool, overwrite: bool) -> Outcome:
        output = self.job.output
        with open_spool(output, fingerprint, resume=resume, overwrite=overwrite) as spool:
            start, totals = spool.state.position, spool.state.totals
            resumed = totals.documents
            if self.ray:
                cluster = Cluster(self.ray, self.workers, self.job, spool.parts, self.report)
                chunks = cluster.chunks(self.shards[start.shard :], start)
            else:
                chunks = self._local_chunks(start)
            try:
                with closing(chunks):
                    for chunk in self._announced(chunks, resumed):
                        spool.add(chunk)
                spool.publish(self.report, self.job.language())
            except (RelextError, OSError) as error:
                if not spool.has_work:
                    raise
                raise RelextError(
                    f"{error}\nThe work so far is kept in {spool.folder}; --resume goes on from it."
                ) from error
        errors = output.errors if totals.skipped else None
        return Outcome(totals.documents, totals.relations, totals.skipped, resumed, errors)

    def to_stream(self) -> Outcome:
        output, totals = self.job.output, Totals()

        def data() -> Iterator[bytes]:
            with closing(self._local_chunks(Position())) as chunks:
                for chunk in self._announced(chunks, 0):
                    totals.add(chunk)
                    yield chunk.data

        if output.is_appendable:
            is_standard = output.path == STANDARD_STREAM
            with nullcontext(sys.stdout.buffer) if is_standard else output.path.open("wb") as file:
                for piece in chain([output.header()], data()):
                    file.write(piece)
                    file.flush()
        else:
            lines = chain.from_iterable(piece.splitlines() for piece in data())
            output.convert(lines, self.report, self.job.language())
        return Outcome(totals.documents, totals.relations, totals.skipped, 0, None)

    def _local_chunks(self, start: Position) -> Generator[Chunk]:
        batches = chain.from_iterable(
            read_batches(self.job, shard, start, self.report)
            for shard in self.shards[start.shard :]
        )
        return local_chunks(self.job, batches, self.workers or 1)

    def _announced(self, chunks: Iterable[Chunk], documents: int) -> Iterator[Chunk]:
        """Tell the callbacks of each chunk once the caller has stored it."""
        sizes, expected = [0, *accumulate(shard.size or 0 for shard in self.shards)], None
        if self.on_progress:
            self.on_progress(documents, expected)
        for chunk in chunks:
            yield chunk
            documents += chunk.documents
            if not chunk.end.items and sizes[chunk.end.shard]:
                expected = documents * sizes[-1] // sizes[chunk.end.shard]
            if self.on_error:
                for broken in chunk.broken:
                    self.on_error(broken)
            if self.on_progress:
                self.on_progress(documents, expected)


def _input_files(inputs: Paths, job: Job, report: Report) -> list[Path]:
    """List the input, without what this run or an earlier one wrote into its folders."""
    paths = [Path(inputs)] if isinstance(inputs, str | Path) else [Path(path) for path in inputs]
    if any(map(job.output.holds, paths)):
        raise RelextError(f"The output {job.output.path} would replace the input.")
    found = input_files(paths, job.reading.get("format"), report=report)
    files = [file for file in found if not is_run_file(file) and not job.output.holds(file)]
    if not files:
        raise RelextError("There are no input files.")
    return files


def _fingerprint(job: Job, files: list[Path]) -> dict[str, Any]:
    return {"model": job.model_digest(), "input": files_digest(files), **job.options()}
