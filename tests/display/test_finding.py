"""Findings, search, and the address that keeps them."""

import csv
import random
from dataclasses import replace

import pytest

from spacy_relext import render, summarize, write_records
from spacy_relext.records import Record

FINDINGS = "#findings .row"


def triples(tab):
    return [" ".join(row[:3]) for row in tab.rows(FINDINGS)]


def test_findings_come_first_and_sort_and_open_their_evidence(show, corpus):
    tab = show(render(corpus))
    assert tab.rows(FINDINGS) == [
        ["Li2CO3", "causes", "tremor", "2", "0.90"],
        ["aspirin", "treats", "tremor", "1", "0.80"],
        ["aspirin", "causes", "Rash", "1", "0.70"],
        ["aspirin", "treats", "Lithium toxicity", "1", "0.50"],
        ["Li2CO3", "causes", "Rash", "1", "0.40"],
    ]
    assert tab.visible("q") == ["Li2CO3 gave tremor and a rash.", "Lithium caused tremor."]
    assert tab.texts("q mark") == ["Li2CO3", "tremor", "Lithium", "tremor"]
    tails = ["Lithium toxicity", "Rash", "Rash", "tremor", "tremor"]
    for expected in (tails, tails[::-1]):
        tab.click("#columns button", "Tail")
        assert [row[2] for row in tab.rows(FINDINGS)] == expected

    tab.click(f"{FINDINGS}:nth-child(2)")
    assert tab.visible("q") == ["Rash, not Lithium: aspirin eased tremor."]
    tab.press("ArrowUp")
    tab.click("q", "Lithium caused tremor.")
    assert tab.visible("#documents .name, #name, .focus") == ["a", "b", "a", "Lithium", "tremor"]
    tab.click(".chip")
    assert tab.visible("#documents .name") == list("abcd")
    tab.back()
    tab.wait_for("q", ["Li2CO3 gave tremor and a rash.", "Lithium caused tremor."])


def test_an_entity_is_drawn_with_its_neighbours(show, corpus):
    tab = show(render(corpus))
    assert tab.visible("#neighbours") == []
    tab.click(f"{FINDINGS} :nth-child(3) .around")
    assert tab.visible("#neighbours .concept text") == ["Li2CO3", "aspirin", "tremor"]
    assert tab.visible(".edge") == ["causes · 2", "treats · 1"]
    tab.click("#neighbours text", "aspirin")
    assert tab.visible("#neighbours .concept text") == [
        "tremor",
        "Rash",
        "Lithium toxicity",
        "aspirin",
    ]
    tab.click("#neighbours text", "causes · 1")
    assert tab.visible("#evidence h2") == ["aspirin → Rash"]


@pytest.mark.parametrize("least", [None, 0.5])
def test_findings_agree_with_summarize(show_in_chromium, record, tmp_path, least):
    pytest.importorskip("duckdb")
    chance = random.Random(0)
    pool = [
        "Aspirin/Drug/D1",
        "ASA/Drug/D1",
        "ASA/Society",
        r"Skin\s+rash/Sign",
        "skin rash/Sign",
        "Ödem/Sign",
        "ödem/Sign",
    ]
    text = "Aspirin, ASA, Skin\n rash, skin rash, Ödem, ödem."
    records = []
    for _ in range(60):
        relations = [
            (*chance.sample(range(3), 2), label, chance.randrange(100) / 100, label == "with")
            for label in chance.choices(["causes", "with", "Other"], k=3)
        ]
        id = chance.choice([None, *"abcdefghijklmnopqrst"])
        records.append(record(id, text, chance.sample(pool, 3), *relations))
    write_records(records, tmp_path / "results.jsonl")
    summarize(tmp_path / "results.jsonl", tmp_path / "findings.tsv", min_score=least)
    with (tmp_path / "findings.tsv").open(encoding="utf-8") as file:
        theirs = [
            [row["head"], row["label"], row["tail"], row["documents"], f"{float(row['score']):.2f}"]
            for row in csv.DictReader(file, delimiter="\t")
        ]
    ours = show_in_chromium(render(records), f"#score={least or ''}").rows(FINDINGS)
    assert 15 < len(ours) < 30
    if least:  # An entity keeps its name while the slider moves.
        ours, theirs = ([[row[1], *row[3:]] for row in rows] for rows in (ours, theirs))
    assert sorted(ours) == sorted(theirs)
    assert [row[-2:] for row in ours] == [row[-2:] for row in theirs]


def test_a_search_gives_an_entitys_relations_by_any_name_or_its_id(show, corpus):
    tab = show(render(corpus))
    for query in ("lithium", "LI2CO3 ", "d1", "MESH:D1", "li2"):
        tab.press("/", "Escape", "/", *query)
        assert triples(tab) == ["Li2CO3 causes tremor", "Li2CO3 causes Rash"]
        assert tab.visible(".centre text") == ["Li2CO3"]
    tab.press("Escape", "/", *"D3", "Enter", "d")
    assert tab.visible("#documents .name") == ["c", "d"]

    tab.press("/", "Escape", "/", *"lithium")
    assert tab.visible("#documents .name") == ["a", "b"]
    tab.click("#notes .link", "Add 1 similar name")
    assert tab.visible("#documents .name") == ["a", "b", "d"]
    tab.click("#notes .link", "Search the texts instead")
    assert tab.visible("#documents .name") == ["a", "c", "d"]
    tab.press("/", "Escape", "/", *"two  cases. (")
    assert tab.visible("#documents .name") == []
    tab.press("Backspace")
    assert tab.visible("#documents .name") == ["b"]


def test_escape_clears_the_search(show, corpus):
    tab = show(render(corpus), "#view=documents")
    tab.type("/aspirin")
    assert tab.visible("#documents .name") == ["c", "d"]
    tab.press("Escape")
    assert tab.each("#search", "value") == [""]
    assert tab.visible("#documents .name") == list("abcd")


def seen(tab):
    controls = tab.each("#search, #label, #type, #score", "value") + tab.each(
        "#kinds input", "checked"
    )
    return controls, tab.visible("#documents .name"), tab.visible("#name, [aria-selected] .pair")


def test_reloading_sharing_and_going_back_keep_the_filters_and_the_selection(show, corpus):
    gold = [*corpus[:2], *(replace(record, relations=[]) for record in corpus[2:])]
    tab = show(render([*corpus, corpus[2]], gold=gold))
    tab.type("/aspirin")
    tab.choose("#type", "Disease")
    tab.choose("#score", "0.55")
    tab.click("[value=hit]")
    tab.click("#documents .name", "c (2)")
    tab.click(".pair", "aspirin → Rash")
    controls = ["aspirin", "", "Disease", "0.55", False, True, True, True]
    expected = controls, ["c", "c (2)"], ["c (2)", "aspirin → Rash"]
    assert seen(tab) == expected
    tab.reload()
    assert seen(tab) == expected

    tab.choose("#label", "causes")
    controls[1] = "causes"
    address = tab.address()
    show(render([]))
    tab.back()
    assert seen(tab) == expected
    show(render([]))
    tab.goto(address)
    assert seen(tab) == expected


def test_an_address_from_another_page_shows_its_filters_or_does_no_harm(show_in_chromium, corpus):
    address = "#view=x&doc=z&relation=9.9.q&entity=length&score=x&sort=constructor&hide=hit"
    tab = show_in_chromium(render(corpus), address)
    assert tab.visible("#documents .name") == list("abcd")
    tab.press("f")
    assert len(triples(tab)) == 5
    tab = show_in_chromium(render(corpus), "#view=documents&label=gone&finding=99.98.x")
    assert tab.each("#label", "value") == ["gone"]
    assert len(tab.visible(".chip")) == 1


def test_a_long_list_scrolls_to_its_end(show, corpus):
    tab = show(render([corpus[0], *(Record("Text.", f"n{n}") for n in range(500))]), "#doc=n250")
    assert "n250" in tab.visible("#documents .name")
    tab.run("() => { document.querySelector('#documents').scrollTop = 1e6 }")
    tab.wait_for("#documents .row:last-child .name", ["n499"])
    tab.click("#documents .name", "n499")
    assert tab.texts("#position") == ["501 of 501 documents"]
