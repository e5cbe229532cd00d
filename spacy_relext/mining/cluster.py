"""Run on Ray Data. Workers read shards and write parts; the driver joins the parts in order."""

import json
import logging
import os
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from ..formats.common.report import PLACES_SHOWN, Report, Tally
from ..records.errors import RelextError, import_extra
from .chunks import Chunk, Extractor
from .inputs import Position, Shard, read_batches
from .job import Job
from .parts import read_part, write_part
from .ray_session import ray_session
from .workers import use_one_thread

# How often a shard is tried again after its worker died, which it may itself have caused.
_RETRIES = 3


@dataclass
class Cluster:
    """The driver's side of a run. `parts` is a folder that every node sees."""

    address: str
    workers: int | None
    job: Job
    parts: Path
    report: Report

    def chunks(self, shards: list[Shard], start: Position) -> Generator[Chunk]:
        """Yield the chunks after `start`. Parts that an earlier run left are used."""
        ready = {path.name for path in self.parts.iterdir()}
        missing = [shard for shard in shards if str(shard.number) not in ready]
        with closing(self._write_parts(missing)) as written:
            for name in (str(shard.number) for shard in shards):
                while name not in ready:
                    ready.add(next(written))
                yield from (chunk for chunk in read_part(self.parts / name) if chunk.end > start)
                (self.parts / name).unlink()

    def _write_parts(self, shards: list[Shard]) -> Generator[str]:
        """Yield each part's name once it is written, in any order."""
        ray = import_extra("ray", "ray")
        import_extra("ray.data", "ray")
        with ray_session(self.address, cpus=self.workers):
            blocks = self._dataset(ray, shards).iter_batches(batch_size=None, prefetch_batches=0)
            try:
                for result in (json.loads(item) for block in blocks for item in block["result"]):
                    if "problem" in result:
                        raise RelextError(f"On a Ray worker: {result['problem']}")
                    _add_notes(self.report, result["report"])
                    yield result["part"]
            except ray.exceptions.RayError as error:
                raise RelextError(f"A Ray worker failed: {error}") from None

    def _dataset(self, ray: Any, shards: list[Shard]) -> Any:
        on_gpu = self.job.gpu_id >= 0
        resource = "GPU" if on_gpu else "CPU"
        workers = self.workers or int(ray.cluster_resources().get(resource, 0))
        if not workers:
            raise RelextError(f"The Ray cluster has no {resource}.")
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        tasks = [{"shard": json.dumps(shard, default=str)} for shard in shards]
        dataset = ray.data.from_items(tasks, override_num_blocks=len(tasks))
        dataset.context.enable_progress_bars = False
        dataset.context.print_on_execution_start = False
        # Ray shows each actor its own GPU alone, as number 0.
        job = replace(self.job, gpu_id=0) if on_gpu else self.job
        return dataset.map_batches(
            PartWriter,
            fn_constructor_args=(job, job.model_digest(), self.parts, Path.cwd()),
            batch_size=1,
            compute=ray.data.ActorPoolStrategy(
                size=min(workers, len(shards)), max_tasks_in_flight_per_actor=1
            ),
            num_cpus=1,
            num_gpus=int(on_gpu),
            max_restarts=-1,
            max_task_retries=_RETRIES,
        )


class PartWriter:
    """A Ray actor, which loads the pipeline once."""

    def __init__(self, job: Job, model_digest: str, parts: Path, working_folder: Path) -> None:
        self.job = job
        self.model_digest = model_digest
        self.parts = parts
        self.extractor: Extractor | None = None
        if working_folder.is_dir():
            os.chdir(working_folder)

    def __call__(self, tasks: dict[str, Any]) -> Iterator[dict[str, list[str]]]:
        for task in tasks["shard"]:
            number, files, *rest = json.loads(task)
            try:
                report = self._write(Shard(number, [Path(file) for file in files], *rest))
                result = {"part": str(number), "report": asdict(report)}
            except (RelextError, OSError) as error:
                # Raised here, it would reach the user under pages of tracebacks.
                result = {"problem": str(error)}
            yield {"result": [json.dumps(result)]}

    def _write(self, shard: Shard) -> Report:
        if self.extractor is None:
            if not self.parts.is_dir():
                raise RelextError(f"{self.parts} is not on a file system that all nodes share.")
            if self.job.model_digest() != self.model_digest:
                raise RelextError("The pipeline or spacy-relext differs from the driver's.")
            use_one_thread()
            self.extractor = Extractor(self.job)
        report = Report()
        batches = read_batches(self.job, shard, Position(), report)
        write_part(self.parts / str(shard.number), map(self.extractor, batches))
        return report


def _add_notes(report: Report, other: dict[str, Any]) -> None:
    """Add what a worker's readers counted, repaired and could not keep."""
    report.documents += other["documents"]
    report.mentions += other["mentions"]
    report.relations += other["relations"]
    for tallies, more in ((report.repaired, other["repaired"]), (report.lost, other["lost"])):
        for reason, found in more.items():
            tally = tallies.setdefault(reason, Tally())
            tally.count += found["count"]
            tally.places = [*tally.places, *found["places"]][:PLACES_SHOWN]
