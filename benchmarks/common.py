"""What the benchmarks share: data, clocks and tables."""

import re
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from spacy_relext import Mention, Record, read_records
from spacy_relext.formats import Report

ROOT = Path(__file__).parent.parent


def cdr(name: str) -> list[Record]:
    """A set that `spacy project run convert` wrote."""
    return list(read_records(ROOT / "corpus/cdr" / f"{name}.spacy", report=Report()))


def cpu_seconds(job: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    job(*arguments)
    return time.process_time() - start


def peak_megabytes(process: int | str = "self") -> float:
    """Unlike ru_maxrss, this does not start from the parent's peak. 0 once ended. Linux only."""
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
    return int(found[1]) / 1024 if found else 0


def joined(records: Sequence[Record], separator: str = "\n\n") -> Record:
    """One document of several, each keeping its own entities and relations."""
    whole = Record(separator.join(record.text for record in records), entities=[], relations=[])
    assert whole.entities is not None and whole.relations is not None
    offset = 0
    for record in records:
        first = len(whole.entities)
        for entity in record.entities or ():
            mentions = [Mention(m.start + offset, m.end + offset) for m in entity.mentions]
            whole.entities.append(replace(entity, mentions=mentions))
        for relation in record.relations or ():
            moved = replace(relation, head=relation.head + first, tail=relation.tail + first)
            whole.relations.append(moved)
        offset += len(record.text) + len(separator)
    return whole


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print("|", " | ".join(header), "|\n|", " | ".join(["---"] * len(header)), "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print()
