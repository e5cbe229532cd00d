"""Measure the memory, scaling and overhead of `spacy relext extract`. Linux only.

    python benchmarks/extract.py MODEL CORPUS

The corpus is repeated to the sizes asked for, and in every copy of an abstract 20 long words
are changed into words never seen before. Each run is a process of its own, with one thread for
each worker, in batches of 64.

Throughput is steady: it leaves out start-up and each process's first `--small` abstracts, which
fill the caches. The command's includes reading JSONL, building and writing results, and
checkpoints. The bare loop gets its texts from a list, and drops each `Doc` unread.

Memory is the peak of all of a run's processes together, in which a shared page counts once.
"""

import argparse
import json
import multiprocessing
import os
import random
import re
import string
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import spacy
from common import peak_megabytes

from spacy_relext.formats import read_records, write_records
from spacy_relext.mining.batches import BATCH_SIZE
from spacy_relext.records import Record

NEW_WORDS = 20


class Run(NamedTuple):
    """`progress` holds (time, abstracts done)."""

    progress: list[tuple[float, int]]
    started: float
    megabytes: float

    def rate(self, skipped: int) -> float:
        steady = [point for point in self.progress if point[1] >= skipped]
        if len(steady) < 2 or steady[0][1] == steady[-1][1]:
            sys.exit("The run was too short to time. Raise --timed or --large.")
        return (steady[-1][1] - steady[0][1]) / (steady[-1][0] - steady[0][0])


def with_new_words(texts: list[str]) -> Iterator[Record]:
    generator = random.Random(0)
    for number, text in enumerate(cycle(texts)):
        # Odd pieces are long words. Their ends stay, so that many still look like names.
        pieces = re.split(r"([A-Za-z]{7,})", text)
        places = range(1, len(pieces), 2)
        for place in generator.sample(places, min(NEW_WORDS, len(places))):
            letters = "".join(generator.choices(string.ascii_lowercase, k=5))
            pieces[place] = pieces[place][:2] + letters + pieces[place][4:]
        yield Record("".join(pieces), str(number))


def family_megabytes(process: int | str) -> float:
    """The proportional set size of a process and all its descendants. 0 once it has ended."""
    folder = Path("/proc", str(process))
    with suppress(OSError):
        own = re.search(r"Pss:\s*(\d+)", (folder / "smaps_rollup").read_text())
        children = " ".join(path.read_text() for path in folder.glob("task/*/children")).split()
        return (int(own[1]) / 1024 if own else 0) + sum(map(family_megabytes, children))
    return 0


def run_command(model: str, corpus: Path, workers: int) -> Run:
    """Follow the command from outside, by its checkpoints."""
    output = corpus.with_suffix(".out.jsonl")
    state = Path(f"{output}.unfinished", "state")
    command = [sys.executable, "-m", "spacy", "relext", "extract", model, str(corpus)]
    command += ["--output", str(output), "--workers", str(workers)]
    reached: dict[int, float] = {}
    started, peak = time.time(), 0.0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, family_megabytes(process.pid))
            with suppress(FileNotFoundError), state.open() as file:
                documents = json.load(file)["totals"]["documents"]
                reached.setdefault(documents, os.fstat(file.fileno()).st_mtime)
            time.sleep(0.5)  # Reading a process's memory map takes a while.
    if process.returncode:
        sys.exit(f"The command failed with status {process.returncode}.")
    output.unlink()
    return Run([(at, done) for done, at in reached.items()], started, peak)


def bare_loop(model: str, corpus: Path) -> tuple[list[tuple[float, int]], float]:
    nlp, texts = spacy.load(model), [record.text for record in read_records(corpus)]
    progress = [
        (time.time(), done)
        for done, _ in enumerate(nlp.pipe(texts, batch_size=BATCH_SIZE), 1)
        if done % BATCH_SIZE == 0
    ]
    return progress, peak_megabytes()


def run_bare(model: str, corpus: Path) -> Run:
    started = time.time()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        progress, peak = pool.submit(bare_loop, model, corpus).result()
    return Run(progress, started, peak)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model", help="an installed pipeline or its folder")
    parser.add_argument("corpus", help="abstracts in any readable format")
    parser.add_argument("--small", type=int, default=5_000, help="abstracts in the short run")
    parser.add_argument("--large", type=int, default=50_000, help="abstracts in the long run")
    parser.add_argument(
        "--timed", type=int, default=4_000, help="abstracts timed for the loop and for each of two"
    )
    args = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
    texts = [record.text for record in read_records(args.corpus)]

    def measure(name: str, size: int, workers: int | None, *, timed: bool = True) -> Run:
        with tempfile.TemporaryDirectory() as folder:
            corpus = Path(folder, "corpus.jsonl")
            write_records(islice(with_new_words(texts), size), corpus)
            run = (
                run_command(args.model, corpus, workers)
                if workers
                else run_bare(args.model, corpus)
            )
        rate = f"{run.rate(args.small * (workers or 1)):,.0f}" if timed else ""
        first = next((at for at, done in run.progress if done), time.time()) - run.started
        cells = f"{size:,} | {first:.1f} | {rate} | {run.megabytes:,.0f}"
        print(f"| {name} | {cells} |", flush=True)
        return run

    print(
        "| Run | Abstracts | Seconds to the first results | Steady abstracts a second | Peak MB |"
    )
    print("| --- | --: | --: | --: | --: |")
    small = measure("one worker", args.small, 1, timed=False)
    bare = measure("bare `nlp.pipe`", args.small + args.timed, None)
    one = measure("one worker", args.large, 1)
    two = measure("two workers", 2 * (args.small + args.timed), 2)

    growth = one.megabytes / small.megabytes
    scaling = two.rate(2 * args.small) / one.rate(args.small)
    overhead = bare.rate(args.small) / one.rate(args.small)
    figures = [
        (f"Peak memory, {args.large:,} against {args.small:,}", growth, "≤ 1.15", growth <= 1.15),
        ("Throughput, two workers against one", scaling, "≥ 1.70", scaling >= 1.7),
        ("Time, the command against the bare loop", overhead, "≤ 1.10", overhead <= 1.1),
    ]
    print("\n| Figure | Ratio | Target | Met |\n| --- | --: | --: | --- |")
    for name, ratio, target, met in figures:
        print(f"| {name} | {ratio:.2f} | {target} | {'yes' if met else 'NO'} |")


if __name__ == "__main__":
    main()
