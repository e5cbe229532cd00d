"""Time start-up, loading, single calls and a training step, each beside stock spaCy."""

import argparse
import compileall
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import spacy
from common import ROOT, cdr, cpu_seconds, print_table
from peer import stock_ner
from spacy.language import Language
from spacy.training import Example
from spacy.util import minibatch

from spacy_relext import Record, gold_doc, write_records
from spacy_relext.formats import Report
from spacy_relext.text.sentences import sentence_starts

# Times spacy.blank and what the package's entry points add to it, by hiding them or not.
_BLANK = """
import sys, time, catalogue, spacy
if sys.argv[1] == "hide":
    found = catalogue.AVAILABLE_ENTRY_POINTS
    points = [p for group in found.groups for p in found.select(group=group)]
    catalogue.AVAILABLE_ENTRY_POINTS = type(found.select(group=""))(
        p for p in points if not p.module.startswith("spacy_relext")
    )
start = time.process_time()
spacy.blank("en")
print(time.process_time() - start)
"""


def python(*arguments: object) -> str:
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def command_seconds(*arguments: object) -> float:
    start = time.perf_counter()
    python("-m", "spacy", *arguments)
    return time.perf_counter() - start


def update_seconds(nlp: Language, records: list[Record]) -> float:
    examples = [Example(nlp.make_doc(r.text), gold_doc(nlp, r)) for r in records]
    optimizer = nlp.resume_training()
    return median(
        cpu_seconds(lambda batch: nlp.update(batch, drop=0.25, sgd=optimizer), batch)
        for batch in minibatch(examples, 6)
    )


def calls(model: str, folder: Path) -> Iterator[tuple[str, list[float]]]:
    dev, test = cdr("dev"), cdr("test")
    stock_ner(dev).to_disk(folder / "ner")
    paths = [model, folder / "ner"]
    yield "`spacy.load`", [cpu_seconds(spacy.load, path) for path in paths]
    pipelines = [spacy.load(path) for path in paths]
    titles = [r.text[: [*sentence_starts(r.text), None][1]] for r in test[:200]]
    for name, texts in [("sentence", titles), ("abstract", [r.text for r in test[200:300]])]:
        yield f"`nlp({name})`", [median(cpu_seconds(nlp, t) for t in texts) for nlp in pipelines]
    yield "A training step on 6 abstracts", [update_seconds(nlp, dev) for nlp in pipelines]
    # As pip does on installing, which an editable install may lack.
    compileall.compile_dir(ROOT / "spacy_relext", quiet=1)
    runs = [[float(python("-c", _BLANK, mode)) for mode in ("show", "hide")] for _ in range(5)]
    yield '`spacy.blank("en")`, with and without the package', [*map(min, zip(*runs, strict=True))]


def commands(model: str, folder: Path) -> Iterator[tuple[str, str]]:
    data, found = folder / "ten.jsonl", folder / "found.jsonl"
    write_records(cdr("test")[:10], data, report=Report())
    yield "`spacy --help`", f"{command_seconds('--help'):.1f} s"
    for name, *arguments in [
        ("convert", data, "--output", folder / "ten.pubtator"),
        ("debug", ROOT / "assets/demo/dev.jsonl"),
        ("init", ROOT / "assets/demo/dev.jsonl", "--output", folder / "start"),
        ("evaluate", model, data),
        ("extract", model, data, "--output", found),
        ("summarize", found, "--output", folder / "summary.csv"),
        ("view", found, "--output", folder / "page.html"),
    ]:
        yield f"`{name}`", f"{command_seconds('relext', name, *arguments):.1f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    model = parser.parse_args().model
    with tempfile.TemporaryDirectory() as folder:
        rows = (
            (n, *(f"{1000 * s:.1f} ms" for s in pair)) for n, pair in calls(model, Path(folder))
        )
        print_table(["Call", "Ours", "Stock `ner` alone"], rows)
        print_table(["Command, on a small input", "Wall time"], commands(model, Path(folder)))


if __name__ == "__main__":
    main()
