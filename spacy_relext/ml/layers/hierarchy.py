"""Read a concept hierarchy from a table."""

import re
from collections import defaultdict
from pathlib import Path

import numpy

from ...formats.common.source import Source
from ...formats.common.tables import Table
from ...records.errors import RecordError, RelextError
from ..nn.hierarchy import LEVELS, PLACES
from .pair_batches import id_hash

_PATH = re.compile(r"[^.\s]+(\.[^.\s]+)*")


def read_hierarchy(path: str | Path) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Give the `ids` and `places` of a `Hierarchy`.

    Each row of the TSV or CSV file has an id first, and last a dotted path from the root,
    such as C10.597.350. An id may have several rows.
    """
    paths = _read_paths(Path(path))
    nodes = sorted({p[:n] for found in paths.values() for p in found for n in range(1, len(p) + 1)})
    numbers = {node: number for number, node in enumerate(nodes, 1)}
    last_below = {node[:n]: numbers[node] for node in nodes for n in range(1, len(node) + 1)}
    ids = sorted(paths)
    places = numpy.zeros((len(ids), PLACES, 2 + LEVELS), "int32")
    for rows, concept in zip(places, ids, strict=True):
        for row, node in zip(rows, sorted(paths[concept]), strict=False):
            row[:] = (
                numbers[node],
                last_below[node],
                *(numbers[node[: n + 1]] for n in range(LEVELS)),
            )
    return numpy.array(ids), places


def _read_paths(path: Path) -> dict[int, set[tuple[str, ...]]]:
    paths = defaultdict(set)
    source = Source(path)
    with source.reporting(), source.open():
        for index, (_, row) in enumerate(Table(source)):
            cells = [cell.strip() for cell in row if cell.strip()]
            if len(cells) >= 2 and _PATH.fullmatch(cells[-1]):
                paths[id_hash(cells[0])].add(tuple(cells[-1].split(".")))
            elif index:
                raise RecordError("expected an id, a tab and a dotted path like C10.597.350")
    if not paths:
        raise RelextError(f"The hierarchy {path} has no rows.")
    return paths
