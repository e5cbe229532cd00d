from spacy_relext.display import render_report
from spacy_relext.records import Entity, Mention, Record, Relation
from spacy_relext.scoring import Evaluation

FILLER = "Filler is here. " * 3
TEXT = f"{FILLER}😀 <b>Lithium</b> was given. {FILLER}{'Long ' * 99}tremor came."
ENTITIES = [
    Entity("Thing", [Mention(TEXT.index(word), TEXT.index(word) + len(word))])
    for word in ("<b>Lithium</b>", "tremor")
]


def report(*cases):
    evaluation = Evaluation({"causes": 0.5, "<i>treats": 0.5}, given_entities=True)
    for truth, claim in cases:
        gold = Record(TEXT, "1", ENTITIES, [Relation(0, 1, truth)])
        evaluation.add(gold, Record(TEXT, "1", ENTITIES, [Relation(*claim)] if claim else []))
    return render_report(evaluation)


def test_the_report_sorts_out_each_kind_of_mistake(show):
    tab = show(
        report(
            ("causes", (0, 1, "causes", 0.9)),
            ("causes", (0, 1, "causes", 0.3)),
            ("causes", (0, 1, "causes", 0.1)),
            ("causes", (1, 0, "causes", 0.6)),
            ("causes", (0, 1, "<i>treats", 0.8)),
            ("Other", (0, 1, "causes", 0.7)),
            ("<i>treats", None),
        )
    )
    matrix = tab.eval_on_selector_all(
        ".matrix tr", "rows => rows.map(row => [...row.cells].map(c => c.textContent.trim()))"
    )
    assert matrix == [
        ["", "<i>treats", "causes", "reversed", "none"],
        ["<i>treats", "", "", "", "1"],
        ["causes", "1", "1", "1", "2"],
        ["none", "", "1", "", ""],
    ]
    assert tab.locator("#false-alarms .score").all_text_contents() == ["0.80", "0.70", "0.60"]
    assert tab.locator("#false-alarms .miss").all_text_contents() == [
        "the gold has causes",
        "the gold has the other direction",
    ]
    assert tab.locator("#misses .score").all_text_contents() == ["0.10", "0.30"]
    assert tab.locator("#unscored article").count() == 3

    quote = tab.locator("#misses blockquote").first
    assert quote.locator("mark").all_text_contents() == ["<b>Lithium</b>", "tremor"]
    assert quote.text_content() == f" … 😀 <b>Lithium</b> was given.  … {'Long ' * 39}tremor came."

    dot = tab.locator("[aria-label^=causes] .threshold")
    assert (dot.get_attribute("cx"), dot.get_attribute("cy")) == ("20.00", "33.33")
    assert "20.00,33.33" in tab.get_attribute("[aria-label^=causes] polyline", "points")


def test_a_report_of_nothing(show):
    assert show(report()).locator("#headline dd").first.text_content() == "0.00"
