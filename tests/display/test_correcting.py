import json
from dataclasses import replace

import spacy

from spacy_relext import read_records, render
from spacy_relext.inspection.problems import relation_problems
from spacy_relext.records import Entity, Mention, Passage, Record, Relation

DOCUMENTS = "#view=documents"


def stated(path):
    return {r.id: [(x.head, x.tail, x.label) for x in r.relations] for r in read_records(path)}


def test_each_correction_by_key_survives_a_reload_and_downloads(show, corpus):
    tab = show(render(corpus), DOCUMENTS)
    assert tab.visible("#download") == []
    tab.press("a", "ArrowDown", "x", "ArrowDown", "ArrowDown", "r", "ArrowUp", "2")
    tab.press("ArrowRight", "l", *"prevents", "Enter")
    tab.reload()
    assert tab.texts(".pair") == ["aspirin → Lithium toxicity"] * 2
    assert tab.texts(".details") == ["treats0.50rejected", "preventsadded"]
    path = tab.download()
    assert stated(path) == {
        "a": [(0, 1, "causes")],
        "b": [(0, 1, None)],  # Nobody reviewed the rash.
        "c": [(1, 3, "treats"), (3, 2, "treats"), (3, 1, None), (3, 2, None)],
        "d": [(1, 0, "prevents"), (1, 0, None)],
    }
    for original, read in zip(corpus, read_records(path), strict=True):
        assert read == replace(
            original, relations=read.relations, partial=("entities", "relations")
        )
        assert list(relation_problems(read, (), exclusive=True)) == []

    tab.press("u")
    assert tab.texts(".details") == ["treats0.50"]
    tab.press("f")
    assert [row[:4] for row in tab.rows("#findings .row") if row[0] == "Li2CO3"] == [
        ["Li2CO3", "causes", "tremor", "1"],
        ["Li2CO3", "causes", "Rash", "1"],
    ]
    assert tab.texts("#notes") == ["Findings leave out 3 rejected relations."]
    tab.click("#discard")
    tab.click("#choices .row:last-child")
    tab.reload()
    assert tab.visible("#download") == []


def test_each_correction_by_mouse_even_behind_a_filter(show, corpus):
    tab = show(render(corpus), f"{DOCUMENTS}&doc=c&search=aspirin")
    for action in ("reject", "undo", "accept"):
        tab.click(f"[data-action={action}]")
    tab.click(".pair", "aspirin → Rash")
    tab.click("[data-action=reverse]")
    tab.click("[data-action=relabel]")
    tab.click("#choices .row:last-child")
    tab.click("[data-action=add]")
    tab.click("#text span", "Lithium")
    assert tab.visible("#prompt") == ["Now click the tail's, or use ← → and Enter. Esc cancels."]
    tab.click("#text span", "Rash")
    tab.click("#choices .row")
    assert tab.texts("[aria-selected] .pair, .focus") == ["Rash", "Lithium", "Lithium → Rash"]
    assert stated(tab.download()) == {
        "c": [(3, 1, "treats"), (2, 3, "treats"), (0, 2, "causes"), (3, 2, None)]
    }


def test_adding_by_key_asks_which_of_two_entities_and_keeps_odd_text(show):
    text = "😀\u2028Tea gave renal and hepatic failure.\r\n"
    renal = Entity("Disease", [Mention(11, 36, ((11, 16), (29, 36)))])
    entities = [Entity("Drink", [Mention(2, 5)]), renal, Entity("Disease", [Mention(21, 36)], "H")]
    record = Record(
        text, None, entities, passages=[Passage(0, 37, "title")], meta={"mrn": "S3CRET"}
    )
    page = render(record)
    assert "S3CRET" not in page.html
    tab = show(page)
    tab.press("n", "Escape")
    assert tab.visible("#prompt") == []
    tab.press("n", "ArrowRight", "Enter", "ArrowLeft", "Enter", "2", *"a.b", "Enter")
    [read] = read_records(tab.download())
    assert read == replace(record, relations=[Relation(0, 2, "a.b")], partial=read.partial, meta={})


def test_a_rejection_does_not_deny_what_nobody_reviewed(show_in_chromium, record):
    relations = (0, 1, "causes", 0.9), (1, 0, "with", 0.8, True)
    tab = show_in_chromium(render(record("a", "Tea, rash", ["Tea/A", "rash/B"], *relations)))
    tab.press("x")
    assert "once the pair's other relations are reviewed" in tab.texts(".why")[0]
    assert stated(tab.download()) == {"a": []}
    tab.press("ArrowDown", "r", "a")
    [read] = read_records(tab.download())
    assert read.relations == [Relation(1, 0, "with", symmetric=True), Relation(0, 1, None)]


def test_corrections_leave_the_gold_and_the_scores_alone(show_in_chromium, corpus):
    found = replace(corpus[1], entities=corpus[1].entities[:2], relations=corpus[1].relations[:1])
    tab = show_in_chromium(render(found, gold=corpus[1]))
    tab.press("x", "ArrowDown", "a", "2", "n")
    tab.click("#text span", "rash")
    assert tab.texts("#prompt, #totals") == [
        "Click the head's mention, or use ← → and Enter. Esc cancels.",
        "P 100.0 · R 50.0 · F1 66.7",
    ]
    [read] = read_records(tab.download())
    assert (read.entities, read.relations) == (found.entities, [Relation(0, 1, None)])


def test_work_is_shared_with_another_tab_and_not_with_another_text(show_in_chromium, corpus):
    tab = show_in_chromium(render(corpus), DOCUMENTS)
    other = tab.another()
    other.goto(tab.address())
    tab.press("a")
    other.wait_for("#download", ["Download 1 correction"])
    other.press("ArrowRight", "x")
    tab.wait_for("#download", ["Download 2 corrections"])
    other.page.close()
    assert "tremor" not in tab.run("() => JSON.stringify(localStorage)")
    changed = replace(corpus[0], text=corpus[0].text.replace("caused", "healed"))
    assert stated(show_in_chromium(render([changed, corpus[1]])).download()) == {
        "b": [(0, 1, None)]
    }


def test_corrections_train_a_model(show_in_chromium, spacy_cli, trained_path, root, tmp_path):
    lines = (root / "assets/demo/dev.jsonl").read_text("utf-8").splitlines()
    texts = [json.loads(line)["text"] for line in lines]

    def labels(nlp, texts):
        return [[relation.label for relation in doc._.relations] for doc in nlp.pipe(texts)]

    base = spacy.load(trained_path)
    before = dict(zip(texts, labels(base, texts), strict=True))
    causes, treats = ([t for t in texts if before[t] == [label]] for label in ("causes", "treats"))
    reviewed = causes[:10] + treats[:8]
    tab = show_in_chromium(render(base.pipe(reviewed)), DOCUMENTS)
    tab.press("l", *"induces", "Enter")
    tab.press(*["ArrowRight", "3"] * (len(causes[:10]) - 1), *["ArrowRight", "x"] * len(treats[:8]))

    folder = tmp_path / "tuned"
    ran = spacy_cli("relext", "init", tab.download(), "--base", trained_path, "-o", folder)
    assert ran.exit_code == 0, ran.output
    steps = ["--training.max_steps", 60, "--training.eval_frequency", 60]
    ran = spacy_cli("train", folder / "config.cfg", "-o", folder, *steps)
    assert ran.exit_code == 0, ran.output
    tuned = spacy.load(folder / "model-last")
    assert labels(tuned, causes[:10]).count(["induces"]) >= 8
    assert labels(tuned, treats[:8]).count([]) >= 6
