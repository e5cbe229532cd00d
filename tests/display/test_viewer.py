import re
from dataclasses import replace

import pytest
import spacy

from spacy_relext.display import render
from spacy_relext.doc.storage import set_entities, set_relations
from spacy_relext.formats import write_records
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


def texts(tab, selector):
    return tab.locator(selector).all_text_contents()


def test_a_relation_lights_up_its_mentions_pair_and_bridge_after_astral_characters(show):
    tab = show(render(PREDICTED))
    assert texts(tab, "#text") == [TEXT]
    assert texts(tab, ".lit") == ["Lithium", "tremor", "Lithium"]
    assert texts(tab, ".focus") == ["Lithium", "tremor"]
    assert texts(tab, ".bridge") == ["caused"]
    assert tab.locator("#links path").count() == 2

    tab.click("#text >> text=mania")
    assert texts(tab, "#relations [aria-current] .pair") == ["Lithium → mania"]
    assert texts(tab, ".focus") == ["Lithium", "mania"]
    assert texts(tab, ".bridge") == []


def test_overlapping_and_gapped_mentions_stay_distinct(show):
    text = "renal and hepatic failure"
    renal = Entity("Disease", [Mention(0, 25, ((0, 5), (18, 25)))])
    hepatic = Entity("Disease", [Mention(10, 25)])
    relations = [Relation(0, 2, "with"), Relation(1, 2, "with")]
    tab = show(render(Record(text, None, [renal, hepatic, Entity("Drug", [], "D1")], relations)))
    assert texts(tab, ".lit") == ["renal", "failure"]
    assert texts(tab, ".nested") == ["failure"]
    assert texts(tab, ".pair")[0] == "renal … failure → D1 (not in the text)"
    tab.keyboard.press("ArrowDown")
    assert "".join(texts(tab, ".lit")) == "hepatic failure"


def test_gold_marks_outcomes_and_the_slider_rescores(show):
    tab = show(render(PREDICTED, gold=[Record("Another text"), GOLD]))
    assert texts(tab, ".verdict") == ["✓ hit", "✕ false alarm", "○ miss"]
    assert texts(tab, "#text .unfound") == ["rash"]
    assert texts(tab, "#totals") == ["P 50.0 · R 50.0 · F1 50.0"]
    tab.fill("#score", "0.8")
    assert texts(tab, "#totals") == ["P 100.0 · R 50.0 · F1 66.7"]
    tab.fill("#score", "0.81")
    assert texts(tab, ".verdict") == ["○ miss", "○ miss"]
    tab.fill("#score", "0")
    tab.uncheck("[value=hit]")
    tab.select_option("#label", "causes")
    assert texts(tab, ".pair") == ["Lithium → rash"]


def test_a_thousand_documents_by_keyboard(show):
    records = [replace(PREDICTED, id=f"doc{n}") for n in range(1000)]
    records[1] = Record("", "empty")
    tab = show(render(records))
    for key, name, pair in [
        ("ArrowDown", "doc0", ["Lithium → mania"]),
        ("ArrowDown", "doc2", ["Lithium → tremor"]),
        ("ArrowLeft", "empty", []),
        ("ArrowUp", "doc0", ["Lithium → mania"]),
        ("Escape", "doc0", []),
    ]:
        tab.keyboard.press(key)
        assert (texts(tab, "#name"), texts(tab, "[aria-current] .pair")) == ([name], pair)
    tab.keyboard.type("/DOC99")
    tab.keyboard.press("Enter")
    tab.keyboard.press("ArrowRight")
    assert texts(tab, "#name, #position") == ["doc990", "2 of 11 documents"]
    tab.keyboard.type("/nothing")
    assert texts(tab, "#text, #relations") == ["", "No document passes the filters."]


def test_markup_stays_text(show):
    markup = "</script><!--<img src=x>&amp;{{ 1 }}\"'"
    entities = [Entity(markup, [Mention(0, len(markup))], markup)]
    record = Record(markup, markup, entities, [Relation(0, 0, markup)])
    tab = show(render(record, title=markup))
    assert texts(tab, "h1, #name, #legend, #text, .details") == [markup] * 5
    assert tab.locator("img").count() == 0


def test_on_a_phone_each_pane_is_as_wide_as_the_screen(show, tab):
    size = tab.viewport_size
    tab.set_viewport_size({"width": 400, "height": 700})
    panes = show(render([PREDICTED, GOLD])).locator("header, nav, main, aside, footer")
    widths = panes.evaluate_all("panes => panes.map(pane => pane.offsetWidth)")
    tab.set_viewport_size(size)
    assert widths == [400] * 5


def test_no_documents(show):
    assert texts(show(render([])), "#relations") == ["No documents."]


def test_in_a_notebook_the_page_keeps_its_styles_to_itself(show, tmp_path):
    doc = set_entities(spacy.blank("en")('Say "lithium" & tremor'), [(5, 12, "A"), (16, 22, "B")])
    page = render(set_relations(doc, [(0, "causes", 1)]))
    notebook = tmp_path / "notebook.html"
    notebook.write_text(f"<meta charset=utf-8><h1>Notes</h1>{page._repr_html_()}", "utf-8")
    tab = show(notebook)
    lit = tab.frame_locator("iframe").locator(".lit")
    lit.first.wait_for()
    assert lit.all_text_contents() == ["lithium", "tremor"]
    assert tab.evaluate("getComputedStyle(document.querySelector('h1')).fontSize") == "32px"


def test_equal_texts_find_their_gold_by_id(show):
    records = [PREDICTED, replace(PREDICTED, id="b")]
    tab = show(render(records, gold=[replace(GOLD, id="b", relations=[]), GOLD]))
    assert texts(tab, ".counts") == ["✓1○1✕1", "✕2"]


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


def test_the_command_replaces_its_own_page_and_no_other_file(spacy_cli, show, tmp_path):
    results, gold, page = (tmp_path / name for name in ("out.jsonl", "gold.jsonl", "view.html"))
    write_records([PREDICTED, replace(PREDICTED, id="b")], results)
    write_records([GOLD], gold)
    assert spacy_cli("relext", "view", results, "-o", page).exit_code == 0
    options = ["--gold", gold, "--by-id", "--limit", 1]
    assert spacy_cli("relext", "view", results, "-o", page, *options).exit_code == 0
    assert texts(show(page), "#kinds b, #position") == ["1", "1", "1", "1 of 1 document"]
    assert "--overwrite" in spacy_cli("relext", "view", results, "-o", gold).output
    assert gold.read_text("utf-8").startswith('{"id"')
