"""Run batches in this process or in several, and give their results in order."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from ..records.errors import RelextError
from .chunks import Chunk, Extractor
from .inputs import Batch
from .job import Job

# Batches sent ahead for each worker: enough that a slow one leaves no other idle.
_BATCHES_AHEAD = 3

_extractor: Extractor | None = None


def local_chunks(job: Job, batches: Iterable[Batch], workers: int) -> Generator[Chunk]:
    if workers == 1:
        yield from map(Extractor(job), batches)
        return
    # Forked workers start at once and share the weights. CUDA and macOS do not survive a fork.
    fork = sys.platform == "linux" and job.gpu_id < 0
    pool = ProcessPoolExecutor(
        workers,
        multiprocessing.get_context("fork" if fork else "spawn"),
        initializer=_start_worker,
        initargs=(Extractor(job) if fork else None,),
    )
    pending: deque[Future[Chunk]] = deque()
    try:
        for batch in batches:
            pending.append(pool.submit(_work, job, batch))
            while pending and (len(pending) > workers * _BATCHES_AHEAD or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool:
        raise RelextError(
            "A worker process died. If memory ran out, use fewer --workers."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def use_one_thread() -> None:
    """Workers have a core each, and torch's thread pool hangs after a fork."""
    import torch

    torch.set_num_threads(1)
    os.environ["TOKENIZERS_PARALLELISM"] = "false"


def _start_worker(extractor: Extractor | None) -> None:
    global _extractor
    _extractor = extractor
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C.
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    use_one_thread()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(job: Job, batch: Batch) -> Chunk:
    global _extractor
    # Loading here, not at the start, lets an error reach the user rather than break the pool.
    _extractor = _extractor or Extractor(job)
    return _extractor(batch)
