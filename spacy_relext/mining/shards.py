"""The input as shards of files, and positions in it from which a run can go on.

No batch spans two shards. So a resumed run skips finished shards unread, a Ray worker reads a
shard on its own, and both get the very batches of an unbroken local run.
"""

import hashlib
import os
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ..formats import BrokenRecord, Report, read_with_places, superseded_citations
from ..formats.common.inputs import i2b2_sibling
from ..formats.common.source import STANDARD_STREAM, plain_name
from ..records.errors import RelextError
from .batches import Batch, Item, Position, batched
from .job import Job
from .rows import INPUT_FILE, is_citation
from .table_files import TABLE_FORMATS

# Small files are joined up to this size: a few batches, or a second or two of work.
SHARD_BYTES = 500_000


class Shard(NamedTuple):
    """Consecutive input files. `size` is in bytes, and None if one of them is a pipe.

    `long_ids` gives ids for the files whose name, which is their id, another file has too.
    `superseded` marks the PubMed citations that any file of the input revises or deletes.
    """

    number: int
    files: list[Path]
    size: int | None
    long_ids: dict[str, str]
    superseded: dict[str, bytes] | None = None


def make_shards(files: list[Path]) -> list[Shard]:
    if any(map(is_pipe, files)):
        return [Shard(0, files, None, {})]
    shards: list[Shard] = []
    long_ids, superseded = _long_ids(files), superseded_citations(files)
    first = size = 0
    for last, path in enumerate(files, 1):
        size += path.stat().st_size
        if size >= SHARD_BYTES or last == len(files):
            own = files[first:last]
            ids = {name: long_ids[name] for name in map(str, own) if name in long_ids}
            names = (str(path.absolute()) for path in own)
            stale = {name: superseded[name] for name in names if name in superseded}
            shards.append(Shard(len(shards), own, size, ids, stale))
            first, size = last, 0
    return shards


def files_digest(files: list[Path]) -> str:
    """A checksum of names, sizes and times of change: reading all of PubMed takes too long."""
    digest = hashlib.sha256()
    for path in files:
        # Standoff formats keep the text in a file of its own.
        text = i2b2_sibling(path, ".txt") if {".ann", ".a1", ".con"} & {*path.suffixes} else None
        for file in filter(None, (path, text)):
            if not is_pipe(file):
                status = file.stat()
                digest.update(
                    ascii((str(file.resolve()), status.st_size, status.st_mtime)).encode()
                )
    return digest.hexdigest()


def read_batches(job: Job, shard: Shard, start: Position) -> Iterator[Batch]:
    """Yield a shard's batches from `start` on. Its notes always cover the whole shard."""
    report = Report()
    items = _read_items(job, shard, report)
    count = checksum = 0

    def advance(item: Item | BrokenRecord) -> None:
        nonlocal count, checksum
        count += 1
        if shard.size is None and isinstance(item, Item):
            checksum = zlib.crc32(ascii(item.record).encode(), checksum)

    if start.shard == shard.number:
        for item in islice(items, start.items):
            advance(item)
        if (count, checksum) != (start.items, start.checksum):
            raise RelextError(
                f"Cannot resume: the input's first {start.items:,} records have changed."
            )
    for batch in batched(items, job.batch_size):
        for item in batch:
            advance(item)
        yield Batch(batch, Position(shard.number, count, checksum))
    yield Batch([], Position(shard.number + 1), asdict(report))


def _read_items(job: Job, shard: Shard, report: Report) -> Iterator[Item | BrokenRecord]:
    broken: list[BrokenRecord] = []
    numbers: Counter[str] = Counter()
    options: Any = job.reading | {"annotations": job.given_entities, "report": report}
    options |= {"superseded": shard.superseded, "references": False}
    # Ids may repeat across files. Tables have a column for the file, and documents say it in meta.
    names_files = job.has_several_files and job.output.format not in TABLE_FORMATS
    for place, record in read_with_places(shard.files, on_error=broken.append, **options):
        yield from broken
        broken.clear()
        numbers[place.file] += 1
        if record.id == _stem(Path(place.file)):
            record.id = shard.long_ids.get(place.file, record.id)
        elif names_files and record.id and not is_citation(record):
            record.meta.setdefault(INPUT_FILE, place.file)
        record.relations = None  # The pipeline will not get them, so no worker needs them.
        yield Item(place, numbers[place.file], record)
    yield from broken


def _long_ids(files: list[Path]) -> dict[str, str]:
    """Keep `ann/discharge.txt` and `bob/discharge.txt` from counting as one document."""
    stems = Counter(map(_stem, files))
    namesakes = [path for path in files if stems[_stem(path)] > 1]
    if not namesakes:
        return {}
    root = os.path.commonpath([path.absolute().parent for path in namesakes])
    return {
        str(path): (path.absolute().parent.relative_to(root) / _stem(path)).as_posix()
        for path in namesakes
    }


def _stem(path: Path) -> str:
    return plain_name(path).stem


def is_pipe(path: Path) -> bool:
    return path == STANDARD_STREAM or not path.is_file()
