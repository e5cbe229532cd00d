"""Run batches in this process or in several, and give their results in order."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Generator, Iterable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

from ..records.errors import RelextError
from .batches import Batch, Chunk
from .job import Job, Worker

# Batches sent ahead for each worker: enough that a slow one leaves no other idle.
_BATCHES_AHEAD = 3

_worker: Worker


def local_chunks(job: Job, batches: Iterable[Batch], workers: int) -> Generator[Chunk]:
    """Workers load the pipeline themselves, so that no start method has to share or send it."""
    if workers == 1:
        yield from map(Worker(job), batches)
        return
    # CUDA does not survive a fork, should the caller have chosen that method.
    context = multiprocessing.get_context("spawn" if job.gpu_id >= 0 else None)
    pool = ProcessPoolExecutor(workers, context, _start_worker, (job,))
    try:
        yield from pool.map(_work, batches, buffersize=workers * _BATCHES_AHEAD)
    except BrokenExecutor, ConnectionError, EOFError:
        raise RelextError(
            "A worker process died. If memory ran out, use fewer --workers. In a script, call "
            '`extract_to_file` under `if __name__ == "__main__":`.'
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def use_one_thread() -> None:
    """Workers have a core each, and torch's thread pool hangs after a fork."""
    import torch

    torch.set_num_threads(1)
    os.environ["TOKENIZERS_PARALLELISM"] = "false"


def _start_worker(job: Job) -> None:
    global _worker
    _worker = Worker(job)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C.
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    use_one_thread()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(batch: Batch) -> Chunk:
    return _worker(batch)
