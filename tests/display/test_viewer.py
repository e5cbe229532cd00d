import re
from dataclasses import replace

import pytest
import spacy

from spacy_relext.display import render
from spacy_relext.doc.storage import set_entities, set_relations
from spacy_relext.formats import read_records, write_records
from spacy_relext.records import Entity, Evidence, Mention, Record, Relation
from spacy_relext.records.errors import RelextError

TEXT = "💊𝛼 Lithium caused tremor.\r\nLithium eased mania 😀, not the rash."


def places(word, text=TEXT):
    return [match.span() for match in re.finditer(re.escape(word), text)]


def entity(word, label="Disease"):
    return Entity(label, [Mention(*span) for span in places(word)], word.upper())


ENTITIES = [entity("Lithium", "Chemical"), entity("tremor"), entity("mania"), entity("rash")]
EVIDENCE = Evidence(places("Lithium")[0], places("tremor")[0], tuple(places("caused")))
PREDICTED = Record(
    TEXT,
    "a",
    ENTITIES[:3],
    [Relation(0, 2, "treats", 0.6), Relation(0, 1, "causes", 0.8, evidence=EVIDENCE)],
)
GOLD = Record(TEXT, "a", ENTITIES, [Relation(0, 1, "causes"), Relation(0, 3, "causes")])


def test_a_relation_lights_up_its_mentions_pair_and_bridge_after_astral_characters(show):
    tab = show(render(PREDICTED))
    assert tab.texts("#text") == [TEXT]
    assert tab.texts(".lit") == ["Lithium", "tremor", "Lithium"]
    assert tab.texts(".focus") == ["Lithium", "tremor"]
    assert tab.texts(".bridge") == ["caused"]
    assert len(tab.texts("#links path")) == 2

    tab.click("#text span", "mania")
    assert tab.texts("#relations [aria-selected] .pair") == ["Lithium → mania"]
    assert tab.texts(".focus") == ["Lithium", "mania"]
    assert tab.texts(".bridge") == []


def test_overlapping_and_gapped_mentions_stay_distinct(show_in_chromium):
    text = "renal and hepatic failure"
    renal = Entity("Disease", [Mention(0, 25, ((0, 5), (18, 25)))])
    hepatic = Entity("Disease", [Mention(10, 25)])
    relations = [Relation(0, 2, "with"), Relation(1, 2, "with")]
    tab = show_in_chromium(
        render(Record(text, None, [renal, hepatic, Entity("Drug", [], "D1")], relations))
    )
    assert tab.texts(".lit") == ["renal", "failure"]
    assert tab.texts(".nested") == ["failure"]
    assert tab.texts(".pair")[0] == "renal … failure → D1 (not in the text)"
    tab.press("ArrowDown")
    assert "".join(tab.texts(".lit")) == "hepatic failure"


def test_gold_marks_outcomes_and_the_slider_rescores(show):
    tab = show(render(PREDICTED, gold=[Record("Another text"), GOLD]))
    assert tab.texts(".verdict") == ["✓ hit", "✕ false alarm", "○ miss"]
    assert tab.texts("#text .unfound") == ["rash"]
    assert tab.texts("#totals") == ["P 50.0 · R 50.0 · F1 50.0"]
    tab.choose("#score", "0.8")
    assert tab.texts("#totals") == ["P 100.0 · R 50.0 · F1 66.7"]
    tab.choose("#score", "0.81")
    assert tab.texts(".verdict") == ["○ miss", "○ miss"]
    tab.choose("#score", "0")
    tab.click("[value=hit]")
    tab.choose("#label", "causes")
    assert tab.texts(".pair") == ["Lithium → rash"]


def test_a_thousand_documents_by_keyboard(show):
    records = [replace(PREDICTED, id=f"doc{n}") for n in range(1000)]
    records[1] = Record("", "empty")
    tab = show(render(records), "#view=documents")
    for key, name, pair in [
        ("ArrowDown", "doc0", ["Lithium → mania"]),
        ("ArrowDown", "doc2", ["Lithium → tremor"]),
        ("ArrowLeft", "empty", []),
        ("ArrowUp", "doc0", ["Lithium → mania"]),
        ("Escape", "doc0", []),
    ]:
        tab.press(key)
        assert (tab.texts("#name"), tab.texts("[aria-selected] .pair")) == ([name], pair)
    tab.type("/DOC99")
    tab.press("Enter")
    tab.press("ArrowRight")
    assert tab.texts("#name, #position") == ["doc990", "2 of 11 documents, filtered from 1,000"]
    tab.type("/nothing")
    assert tab.texts("#text, #relations") == ["", "No document passes the filters."]


def test_markup_stays_text(show):
    markup = "</script><!--<img src=x>&amp;{{ 1 }}\"'.#%"
    entities = [Entity(markup, [Mention(0, len(markup))], markup)]
    record = Record(markup, markup, entities, [Relation(0, 0, markup), Relation(0, 0, None)])
    tab = show(render(record, title=markup))
    assert tab.texts("h1, #name, #legend, #text, .details") == [markup] * 5
    assert markup in tab.texts("#left-out")[0]
    tab.click("#views button", "Findings")
    tab.click(".around")
    tab.reload()
    assert tab.rows("#findings .row") == [[markup, markup, markup, "1", ""]]
    assert tab.texts("q, .chip") == [f"{markup} ✕", markup]
    assert tab.texts("img") == []


def test_on_a_phone_each_pane_is_as_wide_as_the_screen(show_in_chromium, chromium):
    size = chromium.page.viewport_size
    chromium.page.set_viewport_size({"width": 400, "height": 700})
    tab = show_in_chromium(render([PREDICTED, GOLD], gold=GOLD))
    widths = tab.each("header, nav, main, #relations, footer", "offsetWidth")
    tab.press("f")
    widths += tab.each("#table, #evidence", "offsetWidth") + tab.each("html", "scrollWidth")
    chromium.page.set_viewport_size(size)
    assert [round(width, -1) for width in widths] == [400] * 8


def test_the_page_says_what_a_yellow_word_is(show):
    tab = show(render(PREDICTED))
    assert tab.visible("#legend .yellow") == ["words through which the model connected the pair"]
    swatch = tab.style("#legend .yellow", "backgroundColor", "::before")
    assert swatch == tab.style(".bridge", "backgroundColor")
    assert show(render(GOLD)).texts("#legend .yellow") == []


def test_forty_one_types_are_spelled_out_and_can_be_filtered(show, record):
    words = [f"w{n:02}" for n in range(41)]
    entities = [f"{word}/Type {n}" for n, word in enumerate(words)]
    relations = [(n, n + 1, f"label {n}") for n in range(40)]
    report = record("report", " ".join(words), entities, *relations)
    tab = show(render([report, record("other", "w00", entities[:1])]))
    assert tab.style("#text .mention", "content", "::after") in (
        [f'"Type {n}"' for n in range(41)],
        ["attr(data-tag)"] * 41,  # Firefox does not resolve it.
    )
    assert tab.texts('#text [data-tag="Type 7"]') == ["w07"]
    tab.click("#legend button", "Type 7")
    assert tab.each("#type", "value") == ["Type 7"]
    assert tab.texts(".pair, #documents .name") == ["report", "w06 → w07", "w07 → w08"]
    tab.press("Escape")
    assert tab.texts("#text .mention:not(.muted)") == ["w07"]
    tab.choose("#type", "Type 0")
    assert tab.texts("#documents .name") == ["report", "other"]


def test_no_documents(show_in_chromium):
    assert show_in_chromium(render([])).texts("#relations") == ["No documents."]


def test_in_a_notebook_the_page_keeps_to_itself_and_still_downloads(show_in_chromium, tmp_path):
    doc = set_entities(spacy.blank("en")('Say "lithium" & tremor'), [(5, 12, "A"), (16, 22, "B")])
    page = render(set_relations(doc, [(0, "causes", 1)]))
    notebook = tmp_path / "notebook.html"
    notebook.write_text(f"<meta charset=utf-8><h1>Notes</h1>{page._repr_html_()}", "utf-8")
    tab = show_in_chromium(notebook)
    frame = tab.page.frame_locator("iframe")
    frame.locator("[data-action=accept]").click()
    assert frame.locator(".lit").all_text_contents() == ["lithium", "tremor"]
    assert tab.style("h1", "fontSize") == ["32px"]
    assert frame.locator("#unsaved").is_visible()
    with tab.page.expect_download() as started:
        frame.locator("#download").click()
    assert '"label":"causes"' in started.value.path().read_text("utf-8")
    frame.locator("[data-action=undo]").click()


def test_a_shared_mention_makes_no_relation_both_a_hit_and_a_miss(show, record):
    text = "Lenalidomide and dexamethasone (RD) gave renal and hepatic failure."
    drugs = ["Lenalidomide|RD/Chemical/L", "dexamethasone|RD/Chemical/D"]
    failures = [f"renal and hepatic failure/Disease/{id}" for id in "RH"]
    gold = record("1", text, drugs + failures, *((d, f, "CID") for d in (0, 1) for f in (2, 3)))
    found = record("1", text, [drugs[1], failures[1]], (0, 1, "CID", 0.9))
    tab = show(render(found, gold=gold))
    assert [(pair, verdict) for pair, _, verdict in tab.rows("#relations .row")] == [
        ("dexamethasone → renal and hepatic failure (H)", "✓ hit"),
        ("Lenalidomide → renal and hepatic failure (R)", "○ miss"),
        ("Lenalidomide → renal and hepatic failure (H)", "○ miss"),
        ("dexamethasone → renal and hepatic failure (R)", "○ miss"),
    ]


def test_in_pmid_23892921_each_relation_has_one_outcome(show_in_chromium, shared):
    records = read_records(shared / "corpora/cdr/CDR_TestSet.PubTator.txt.gz")
    gold = next(record for record in records if record.id == "23892921")
    entities = [e for kb_id in ("D003907", "D020246") for e in gold.entities if e.id == kb_id]
    found = replace(gold, entities=entities, relations=[Relation(0, 1, "CID", 0.9)])
    tab = show_in_chromium(render(found, gold=gold))
    assert tab.texts(".verdict") == ["✓ hit"] + ["○ miss"] * 5
    assert len(set(tab.texts(".pair"))) == 6


def test_the_page_says_what_its_counts_leave_out_and_why(show, corpus, record):
    a, b, c, d = corpus
    twice = replace(a, relations=[*a.relations, *a.relations, Relation(1, 0, "Other")])
    gold = [a, b, replace(c, relations=c.relations[1:], partial=("relations",))]
    gold += [Record("Bare.", "e"), Record("Elsewhere.", "z", [], [])]
    shown = [twice, b, c, d, Record("Bare.", "e"), Record("Too many.")]
    tab = show(render(shown, gold=gold, by="id", limit=5))
    tab.click("#status > .link")
    assert tab.visible("#left-out li") == [
        "Documents after the first 5, which is the limit.",
        "Gold documents that are not scored, since their text is not here: 1 (z).",
        "Pairs that are marked as unrelated, and so not drawn: 1 (a).",
        "Repeats of a relation, which counts once: 1 (a).",
        "Relations that are not scored, since an entity has no id: 2 (b, c).",
        "Relations that are not scored, since the partial gold data does not list the pair: 1 (c).",
        "Documents that are not scored, since the gold data has no such text: 1 (d).",
        "Relations that are not scored, since the document has no gold relations to compare with: "
        "1 (d).",
        "Documents that are not scored, since the gold data does not annotate their relations: "
        "1 (e).",
    ]
    tab.press("Escape")
    for kind in ("hit", "miss", "false_alarm"):
        tab.click(f"[value={kind}]")
    assert tab.texts("#kinds b") == ["2", "2", "0", "4"]
    assert tab.texts("#documents .name") == ["b", "c", "d"]
    assert tab.texts(".why, #relations p") == [
        "Not scored, since an entity has no id.",
        "The filters hide 2 relations of this document.",
    ]
    tab.choose("#score", "0.55")
    assert tab.texts("#notes") == ["2 relations below the score."]


def test_equal_texts_find_their_gold_by_id(show_in_chromium):
    records = [PREDICTED, replace(PREDICTED, id="b")]
    tab = show_in_chromium(render(records, gold=[replace(GOLD, id="b", relations=[]), GOLD]))
    assert tab.texts(".counts") == ["✓1○1✕1", "✕2"]


@pytest.mark.parametrize(
    ("docs", "gold", "message"),
    [
        ("text", None, "not str"),
        ([Record("")] * 10_001, None, "at most 10,000"),
        (PREDICTED, replace(GOLD, text=TEXT.upper()), "'a' has another text"),
        (PREDICTED, Record("Another text", relations=[]), "none of these texts"),
    ],
)
def test_what_cannot_be_drawn_says_why(docs, gold, message):
    with pytest.raises(RelextError, match=message):
        render(docs, gold=gold)


def test_the_command_replaces_its_own_page_and_no_other_file(spacy_cli, show_in_chromium, tmp_path):
    results, gold, page = (tmp_path / name for name in ("out.jsonl", "gold.jsonl", "view.html"))
    write_records([PREDICTED, replace(PREDICTED, id="b")], results)
    write_records([GOLD], gold)
    assert spacy_cli("relext", "view", results, "-o", page).exit_code == 0
    options = ["--gold", gold, "--by-id", "--limit", 1]
    assert spacy_cli("relext", "view", results, "-o", page, *options).exit_code == 0
    assert show_in_chromium(page).texts("#kinds b, #position") == [
        "1",
        "1",
        "1",
        "0",
        "1 of 1 document",
    ]
    assert "--overwrite" in spacy_cli("relext", "view", results, "-o", gold).output
    assert gold.read_text("utf-8").startswith('{"id"')
    for path in (results, gold):
        ran = spacy_cli("relext", "view", results, "--gold", gold, "-o", path, "--overwrite")
        assert "would replace the input" in ran.output
        assert path.read_text("utf-8").startswith('{"id"')


def test_with_gold_the_reading_options_describe_the_gold(
    spacy_cli, show_in_chromium, record, tmp_path
):
    results, gold, relations = (tmp_path / name for name in ("out.jsonl", "gold.txt", "gold.tsv"))
    entities = ["Café/Chemical/D1", "tremor/Disease/D2"]
    write_records([record("1", "Café gave tremor. Yes.", entities, (0, 1, "CID", 0.9))], results)
    lines = [
        "1|t|Café gave tremor.",
        "1|a|Yes.",
        "1\t0\t4\tCafé\tChemical\tD1",
        "1\t10\t16\ttremor\tDisease\tD2",
    ]
    gold.write_text("\n".join(lines), "latin-1")
    relations.write_text("1\tCID\tD1\tD2\n")
    options = ["--gold", gold, "--encoding", "latin-1", "--relations-file", relations]
    ran = spacy_cli(
        "relext", "view", results, "--from", "jsonl", "-o", tmp_path / "p.html", *options
    )
    assert ran.exit_code == 0, ran.output
    assert show_in_chromium(tmp_path / "p.html").texts(".pair, .verdict") == [
        "Café → tremor",
        "✓ hit",
    ]
