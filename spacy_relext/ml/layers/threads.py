"""How many threads torch gets while a layer runs.

Its threads wait for each other after every operation, so one that another program has pushed off
its core stalls them all. Small layers get one, and a transformer half of the cores. The user's
OMP_NUM_THREADS overrules this.
"""

import multiprocessing
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import torch
from thinc.api import Model

# Torch's own number, while a block has lowered it.
_available: ContextVar[int] = ContextVar("available_threads")


@contextmanager
def few_threads(*, large: bool = False) -> Iterator[None]:
    before = torch.get_num_threads()
    available = _available.get(before)
    if multiprocessing.parent_process():
        wanted = 1  # Workers have a core each.
    elif "OMP_NUM_THREADS" in os.environ:
        wanted = available
    else:
        wanted = max(available // 2, 1) if large else 1
    if wanted == before:
        yield
        return
    with _available.set(available):
        torch.set_num_threads(wanted)
        try:
            yield
        finally:
            torch.set_num_threads(before)


def with_few_threads(
    forward: Callable[..., Any], model: Model, X: Any, is_train: bool, *, large: bool = False
) -> tuple[Any, Callable]:
    """Run a layer's `forward`, and later its backward pass, under `few_threads`."""
    with few_threads(large=large):
        output, backprop = forward(model, X, is_train)
    return output, few_threads(large=large)(backprop) if is_train else backprop


# OpenMP's threads do not survive a fork, and the child would wait for them for ever.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))
