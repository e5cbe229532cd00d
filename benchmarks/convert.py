"""Measure how fast each format converts to JSONL, and whether memory grows with the input.

    python benchmarks/convert.py CORPUS.pubtator

The corpus is repeated to the size asked for, and to ten times that. Each conversion runs in a
process of its own. The baseline splits the PubTator file's lines into columns and dumps them, and
checks nothing.
"""

import argparse
import json
import multiprocessing
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import cycle, groupby, islice
from pathlib import Path

from common import peak_megabytes

from spacy_relext.formats import Report, read_records, write_records

FORMATS = ("pubtator", "jsonl", "bioc-xml", "bioc-json", "brat")


def convert(source: Path, output: Path) -> None:
    report = Report()
    write_records(read_records(source, report=report), output, report=report, overwrite=True)


def split_only(source: Path, output: Path) -> None:
    with source.open(encoding="utf-8") as lines, output.open("w", encoding="utf-8") as file:
        for is_blank, block in groupby(lines, str.isspace):
            if not is_blank:
                file.write(json.dumps([line.rstrip().split("\t") for line in block]) + "\n")


def measure(job: Callable[[Path, Path], None], source: Path) -> tuple[float, float]:
    """Give the CPU seconds and the growth of peak memory."""
    memory, start = peak_megabytes(), time.process_time()
    job(source, source.with_name("output.jsonl"))
    return time.process_time() - start, peak_megabytes() - memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path, help="annotated abstracts in any readable format")
    parser.add_argument("--abstracts", type=int, default=1_000)
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=FORMATS)
    args = parser.parse_args()
    records = list(read_records(args.corpus, report=Report()))
    cases = [("baseline", "pubtator", split_only, args.abstracts)]
    sizes = (args.abstracts, 10 * args.abstracts)
    cases += [(name, name, convert, size) for name in args.formats for size in sizes]

    print("| Input | Abstracts | Abstracts a CPU second | Memory added (MB) |")
    print("| --- | ---: | ---: | ---: |")
    for name, format, job, count in cases:
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "input")
            copies = (replace(r, id=str(n)) for n, r in enumerate(islice(cycle(records), count)))
            write_records(copies, source, format=format, report=Report())
            with multiprocessing.get_context("fork").Pool(1) as pool:
                seconds, memory = pool.apply(measure, (job, source))
        print(f"| {name} | {count:,} | {count / seconds:,.0f} | {memory:.1f} |", flush=True)


if __name__ == "__main__":
    main()
