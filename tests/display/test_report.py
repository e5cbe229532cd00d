from dataclasses import replace

from spacy_relext.display import render_report
from spacy_relext.records import Entity, Evidence, Mention, Record, Relation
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


def test_the_report_sorts_out_each_kind_of_mistake(show_in_chromium):
    tab = show_in_chromium(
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
    assert tab.rows(".matrix tr") == [
        ["", "<i>treats", "causes", "reversed", "none"],
        ["<i>treats", "", "", "", "1"],
        ["causes", "1", "1", "1", "2"],
        ["none", "", "1", "", ""],
    ]
    assert tab.texts("#false-alarms .score") == ["0.80", "0.70", "0.60"]
    assert tab.texts("#false-alarms .miss") == [
        "the gold has causes",
        "the gold has the other direction",
    ]
    assert tab.texts("#misses .score") == ["0.10", "0.30"]
    assert len(tab.texts("#unscored article")) == 3

    quote = tab.page.locator("#misses blockquote").first
    assert quote.locator("mark").all_text_contents() == ["<b>Lithium</b>", "tremor"]
    assert quote.text_content() == f" … 😀 <b>Lithium</b> was given.  … {'Long ' * 39}tremor came."

    dot = tab.page.locator("[aria-label^=causes] .threshold")
    assert (dot.get_attribute("cx"), dot.get_attribute("cy")) == ("20.00", "33.33")
    assert "20.00,33.33" in tab.page.get_attribute("[aria-label^=causes] polyline", "points")


def test_among_many_labels_a_cell_opens_its_examples(show):
    labels = [f"label {n:02}" for n in range(30)]
    evaluation = Evaluation(dict.fromkeys(labels, 0.5), given_entities=True)
    cases = [(label, label) for label in labels] + [(labels[3], labels[29])] * 7
    evidence = Evidence(*((e.mentions[0].start, e.mentions[0].end) for e in ENTITIES), ((0, 6),))
    for number, (truth, claim) in enumerate([*cases, (labels[4], None), (None, labels[5])]):
        gold = Record(TEXT, f"doc{number}", ENTITIES, [Relation(0, 1, truth)])
        claimed = Relation(0, 1, claim, 0.9, evidence=evidence)
        evaluation.add(gold, replace(gold, relations=[claimed]))
    tab = show(render_report(evaluation))
    assert tab.visible("[popover]") == []
    for row, column, documents, count in [
        (3, 29, range(30, 35), "5 of 7"),
        (4, 30, [37], "1 of 1"),
        (30, 5, [38], "1 of 1"),
        (8, 8, [8], "1 of 1"),
    ]:
        tab.press("Escape")
        tab.click(f".matrix tbody tr:nth-child({row + 1}) td:nth-of-type({column + 1}) button")
        assert tab.visible("[popover] .document") == [f"doc{number}" for number in documents]
        assert tab.visible("[popover] p")[0] == f"Examples: {count}."
    assert tab.visible("[popover] .bridge") == ["Yellow", "Filler"]


def test_the_report_says_what_it_leaves_out(show_in_chromium):
    evaluation = Evaluation({"causes": 0.5})
    found = Record(TEXT, "7", ENTITIES, [Relation(0, 1, "causes", 0.9)])
    evaluation.add(Record(TEXT), found)
    evaluation.add(replace(found, relations=[], partial=("relations",)), found)
    assert show_in_chromium(render_report(evaluation)).visible(".left-out") == [
        "Documents that are not scored, since they have no relation annotation: 1.",
        "Relations that are not scored, since the partial gold data does not list the pair: 1 (7).",
    ]


def test_a_report_of_nothing(show_in_chromium):
    assert show_in_chromium(report()).texts("#headline dd")[0] == "0.00"
