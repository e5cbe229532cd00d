"""Time `evaluate` against a bare `nlp.pipe` loop, and the pages against spaCy's displaCy."""

import argparse
import time
from itertools import cycle, islice

import spacy
from spacy import displacy

from spacy_relext.display import render, render_report
from spacy_relext.formats import read_records
from spacy_relext.pipeline.evaluation import evaluate


def timed(name, documents, job):
    start = time.process_time()
    result = job()
    print(f"| {name} | {documents:,} | {time.process_time() - start:.3f} |")
    return result


def measure(nlp, gold):
    size = len(gold)
    docs = timed("`nlp.pipe`", size, lambda: list(nlp.pipe(record.text for record in gold)))
    evaluation = timed("`evaluate`", size, lambda: evaluate(nlp, gold))
    timed("`render_report`", size, lambda: render_report(evaluation))
    timed("displaCy, entities only", size, lambda: displacy.render(docs, "ent", page=True))
    timed("`render`", size, lambda: render(docs))
    timed("`render` with gold", size, lambda: render(docs, gold=gold))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("data", help="gold data, repeated as needed")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10, 1000])
    args = parser.parse_args()
    nlp, records = spacy.load(args.model), list(read_records([args.data]))
    # Warm up: the first calls compile templates and allocate buffers.
    render_report(evaluate(nlp, records[:2]))
    render(records[:2])
    print("| Job | Documents | CPU seconds |\n| --- | --: | --: |")
    for size in args.sizes:
        measure(nlp, list(islice(cycle(records), size)))


if __name__ == "__main__":
    main()
