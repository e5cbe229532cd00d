"""Run on a Ray cluster. Workers read shards and write parts, which the driver joins in order.

A part holds a shard's chunks: for each, a line of JSON and then its bytes.
"""

import json
import logging
import os
import sys
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import astuple, replace
from importlib.util import find_spec
from pathlib import Path

from ..formats import BrokenRecord, Place
from ..formats.common.files import atomic_output
from ..records.errors import RelextError, import_extra
from .batches import Chunk, Position
from .job import Job, Worker
from .processes import use_one_thread
from .shards import Shard, read_batches

# How often a shard is tried again after its worker died, which it may itself have caused.
_RETRIES = 3


def check_address(address: str) -> None:
    """Refuse to start a cluster: its head asks three clouds' metadata services where it runs."""
    advice = "To use the cores of one machine, pass --workers N instead of --ray."
    if (os.environ.get("RAY_ADDRESS") if address == "auto" else address) == "local":
        raise RelextError(f"--ray joins a running cluster, and cannot start a local one. {advice}")
    if sys.version_info >= (3, 15) and not find_spec("ray"):
        raise RelextError(f"Ray has no build for Python 3.15, so --ray needs Python 3.14. {advice}")


def cluster_chunks(
    job: Job, shards: list[Shard], start: Position, parts: Path, address: str, workers: int | None
) -> Generator[Chunk]:
    """Yield the chunks after `start`. Parts that an earlier run left in `parts` are used."""
    paths = [parts / str(shard.number) for shard in shards]
    missing = [shard for shard, path in zip(shards, paths, strict=True) if not path.exists()]
    waiting = {parts / str(shard.number) for shard in missing}
    with closing(_write_parts(job, missing, parts, address, workers)) as written:
        for path in paths:
            while path in waiting:
                waiting.discard(next(written))
            yield from (chunk for chunk in _read_part(path) if chunk.end > start)
            path.unlink()


def _write_parts(
    job: Job, shards: list[Shard], parts: Path, address: str, workers: int | None
) -> Generator[Path | None]:
    """Yield each part once it is written, in any order. An open connection is used as it is."""
    ray = import_extra("ray", "ray")
    with ExitStack() as stack:
        if not ray.is_initialized():
            stack.callback(ray.shutdown)
            try:
                ray.init(address, logging_level=logging.ERROR)
            except (ConnectionError, ValueError, ray.exceptions.RayError) as error:
                raise RelextError(f"Cannot use Ray at '{address}': {error}") from None
        on_gpu = job.gpu_id >= 0
        resource = "GPU" if on_gpu else "CPU"
        if not (workers := workers or int(ray.cluster_resources().get(resource, 0))):
            raise RelextError(f"The Ray cluster has no {resource}.")
        writer = ray.remote(
            num_cpus=1, num_gpus=int(on_gpu), max_restarts=-1, max_task_retries=_RETRIES
        )(_PartWriter)
        # Ray shows each actor its own GPU alone, as number 0.
        settings = replace(job, gpu_id=min(job.gpu_id, 0)), job.model_digest(), parts, Path.cwd()
        actors = [writer.remote(*settings) for _ in shards[:workers]]
        for actor in actors:
            stack.callback(ray.kill, actor)
        # An actor gets a shard only once it has answered, since there may be no room to start it.
        running, unassigned = {actor.write.remote(None): actor for actor in actors}, iter(shards)
        while True:
            [answer], _ = ray.wait(list(running))
            try:
                part = ray.get(answer)
            except ray.exceptions.RayError as error:
                cause = getattr(error, "cause", None) or error
                raise RelextError(f"A Ray worker failed: {cause}") from None
            actor = running.pop(answer)
            if shard := next(unassigned, None):
                running[actor.write.remote(shard)] = actor
            else:
                ray.kill(actor)  # Makes room for one whose node has died.
            yield part


class _PartWriter:
    def __init__(self, job: Job, model_digest: str, parts: Path, working_folder: Path) -> None:
        self.worker, self.model_digest, self.parts = Worker(job), model_digest, parts
        self.is_checked = False
        use_one_thread()
        if working_folder.is_dir():
            os.chdir(working_folder)

    def write(self, shard: Shard | None) -> Path | None:
        """The part appears whole or not at all, even if two workers write it at once."""
        if shard is None:
            return None
        if not self.parts.is_dir():
            raise RelextError(f"{self.parts} is not on a file system that all nodes share.")
        if not self.is_checked and self.worker.job.model_digest() != self.model_digest:
            raise RelextError("The pipeline or spacy-relext differs from the driver's.")
        self.is_checked, path = True, self.parts / str(shard.number)
        with atomic_output(path, overwrite=True) as draft, draft.open("wb") as file:
            for chunk in map(self.worker, read_batches(self.worker.job, shard, Position())):
                file.write(json.dumps([len(chunk.data), *chunk[1:]], default=astuple).encode())
                file.write(b"\n" + chunk.data)
            file.flush()
            os.fsync(file.fileno())
        return path


def _read_part(path: Path) -> Iterator[Chunk]:
    with path.open("rb") as file:
        while line := file.readline():
            size, documents, relations, failures, end, notes = json.loads(line)
            broken = [BrokenRecord(Place(*place), cause) for place, cause in failures]
            yield Chunk(file.read(size), documents, relations, broken, Position(*end), notes)
