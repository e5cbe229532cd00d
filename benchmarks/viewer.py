"""Time the viewer in Chromium, beside displaCy's page of the same documents' entities.

Each figure runs from the event to the next painted frame. It is the CPU time of the page's main
thread, with the wall time in brackets.
"""

import argparse
import shutil
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from common import print_table
from playwright.sync_api import sync_playwright
from spacy import displacy

from spacy_relext import read_records, render

PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
SET = """([id, value]) => { Object.assign(document.getElementById(id), { value })
    .dispatchEvent(new Event("input")) }"""


def repeated(records, size):
    """Each round gets ids of its own, so that entities and findings grow with the documents."""
    for number, record in enumerate(islice(cycle(records), size)):
        turn = number // len(records)
        entities = [replace(e, id=e.id and f"{e.id}-{turn}") for e in record.entities]
        yield replace(record, id=f"{record.id}-{turn}", entities=entities)


def displacy_page(records):
    def manual(record):
        spans = {m.start: (m.end, entity.label) for entity, m in record.mentions()}
        ents = [{"start": s, "end": e, "label": label} for s, (e, label) in sorted(spans.items())]
        return {"text": record.text, "ents": ents}

    return displacy.render([manual(record) for record in records], "ent", manual=True, page=True)


def measure(browser, records, folder, name, words):
    """Yield each step with its milliseconds of CPU and wall time, in a fresh tab."""
    tab = browser.new_page(viewport={"width": 1280, "height": 720})
    tab.set_default_timeout(300_000)
    session = tab.context.new_cdp_session(tab)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def clocks():
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(m["value"] for m in metrics if m["name"] == "ThreadTime"), time.perf_counter()

    def timed(action, *arguments):
        start = clocks()
        action(*arguments)
        tab.evaluate(PAINTED)
        return [1000 * (end - begin) for begin, end in zip(start, clocks(), strict=True)]

    yield "Open", timed(tab.goto, (folder / "viewer.html").as_uri())
    entity, label = records[0].entities[0].label, records[0].positive_relations()[0].label
    for view in ("Findings", "Documents"):
        tab.click(f"#views >> text={view}")
        for step, control, value in [
            ("search for one letter", "search", name[0]),
            ("search for a name", "search", name),
            ("search the texts", "search", words),
            ("label", "label", label),
            ("type", "type", entity),
            ("score", "score", "0.4"),
        ]:
            yield f"{view}: {step}", timed(tab.evaluate, SET, [control, value])
            cleared = timed(tab.evaluate, SET, [control, "0" if control == "score" else ""])
        yield f"{view}: clear a filter", cleared
        yield f"{view}: next row", timed(tab.keyboard.press, "ArrowDown")
    yield "Accept a relation", timed(tab.keyboard.press, "a")
    tab.keyboard.press("f")
    yield "Sort findings by name", timed(tab.dispatch_event, "#columns [value=head]", "click")
    if (baseline := folder / "displacy.html").exists():
        tab.goto("about:blank")
        yield "Open displaCy's page", timed(tab.goto, baseline.as_uri())
        baseline.unlink()  # It takes so long that once is enough.
    tab.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", help="what `extract` wrote, repeated as needed")
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 10_000])
    parser.add_argument("--name", default="cocaine", help="an entity to search for")
    parser.add_argument("--words", default="were randomly assigned", help="a text to search for")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    results = [record for record in read_records(args.results) if record.entities is not None]
    results.sort(key=lambda record: not record.positive_relations())
    rows = {}
    with sync_playwright() as playwright, TemporaryDirectory() as scratch:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        browser.new_page()  # Warm up.
        for size in args.sizes:
            folder, records = Path(scratch), list(repeated(results, size))
            render(records).save(folder / "viewer.html")
            (folder / "displacy.html").write_text(displacy_page(records), encoding="utf-8")
            runs = [
                dict(measure(browser, records, folder, args.name, args.words))
                for _ in range(args.runs)
            ]
            for step in runs[0]:
                cpu, wall = (
                    median(run[step][clock] for run in runs if step in run) for clock in (0, 1)
                )
                rows.setdefault(step, []).append(f"{cpu:,.0f} ({wall:,.0f})")
    header = ["Milliseconds", *(f"{size:,} documents" for size in args.sizes)]
    print_table(header, ([step, *cells] for step, cells in rows.items()))


if __name__ == "__main__":
    main()
