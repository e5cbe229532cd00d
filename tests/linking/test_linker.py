import re

import pytest
import spacy
import srsly
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Span

from spacy_relext import Entity, Mention, Record, RelextError, read_records, set_entities
from spacy_relext.linking.linker import Linker, gold_ids
from spacy_relext.training.corpus import make_example

TABLE = [
    ("D1", "Kidney Failure, Acute", "Disease"),
    ("D2", "renal failure", "Disease"),
    ("D3", "hepatic failure", "Disease"),
    ("D4", "Anemia", "Disease"),
    ("D5", "Parkinson's disease", "Disease"),
    ("D6", "cold", "Disease"),
    ("C1", "MK-801", "Chemical"),
    ("C2", "alpha-tocopherol", "Chemical"),
    ("C3", "tacrolimus", "Chemical"),
    ("C4", "NO", "Chemical"),
    ("C5", "sodium dodecyl benzene sulfonate", "Chemical"),
    ("X1", "placebo"),
]


def record(marked, **fields):
    """'[Lithium|Chemical|C1] caused [tremor]', in which the default type is Disease."""
    text, entities = "", []
    for index, part in enumerate(re.split(r"[\[\]]", marked)):
        name, label, kb_id = [*part.split("|"), None, None][:3]
        if index % 2:
            mention = Mention(len(text), len(text) + len(name))
            entities.append(Entity(label or "Disease", [mention], kb_id))
        text += name
    return Record(text, entities=entities, relations=[], **fields)


def pipeline(names=TABLE, records=(), **settings):
    nlp = spacy.blank("en")
    examples = [make_example(nlp, item, given_entities=False) for item in records]
    nlp.add_pipe("concept_linker", config=settings).initialize(lambda: examples, names=names)
    return nlp


def tagged(nlp, marked):
    source = record(marked)
    doc = nlp.make_doc(source.text)
    doc.ents = [doc.char_span(m.start, m.end, e.label) for e, m in source.mentions()]
    return doc


def ids(nlp, marked):
    return [span.kb_id_ for span in nlp(tagged(nlp, marked)).ents]


@pytest.fixture(scope="module")
def nlp():
    return pipeline()


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[RENAL  FAILURE]", ["D2"]),
        ("[acute kidney failures]", ["D1"]),
        ("[anaemia] and [Parkinson disease]", ["D4", "D5"]),
        ("[MK 801|Chemical] or [α-tocopherol|chemical]", ["C1", "C2"]),
        ("[NO|Chemical] but [no|Chemical]", ["C4", ""]),
        ("[cold|Chemical], [placebo|Chemical], [placebo|Other]", ["", "X1", "X1"]),
        ("[renal and hepatic failure]", ["D2||D3"]),
        ("[renal and cardiac failure]", [""]),
        ("[RF] is [renal failure] ([RF]), twice [RFs]", ["D2"] * 4),
        ("[RF] alone", [""]),
        ("[tacrolimus|Chemical] ([FK506|Chemical]), then [FK506|Chemical]", ["C3"] * 3),
        ("[dodecyl benzene sulfonate|Chemical]", ["C5"]),
        ("[gout] and [...]", ["", ""]),
    ],
)
def test_ids(nlp, marked, expected):
    assert ids(nlp, marked) == expected


def test_a_threshold_of_one_allows_no_guess():
    nlp = pipeline(threshold=1.0)
    assert ids(nlp, "[dodecyl benzene sulfonate|Chemical] [anemia]") == ["", "D4"]


def test_a_preferred_name_wins_and_a_tie_gives_no_id():
    rows = [("A", "first"), ("A", "second"), ("A", "both"), ("B", "second"), ("B", "both")]
    assert ids(pipeline(rows), "[second] [both]") == ["B", ""]


@pytest.mark.parametrize("label", ["Disease", ""])
def test_full_annotation_overrules_the_table_and_partial_annotation_adds_to_it(label):
    records = [
        record("[anemia|Disease|T1] [gout|Disease|T2]"),
        record("[cold|Disease|W1] [gout|Disease|W2] [flu|Disease|W3]", partial=("entities",)),
    ]
    nlp = pipeline([("D4", "anemia", label), ("D6", "cold", label)], records)
    assert ids(nlp, "[anemia] [gout] [cold] [flu]") == ["T1", "T2", "D6", "W3"]


def test_records_without_ids_teach_nothing():
    linked = [record("[gout|Disease|T2]")]
    mixed = [record("[gout] [anemia]"), *linked]
    saved = [pipeline(records=r).get_pipe("concept_linker").to_bytes() for r in (linked, mixed)]
    assert saved[0] == saved[1]


def test_with_nothing_to_link_to_it_warns_and_sets_no_id(caplog):
    nlp = pipeline(None, [record("[renal failure]")])
    assert caplog.text.count("will set no ids") == 1
    assert ids(nlp, "[renal failure]") == [""]


def test_mistakes_in_the_setup_are_named():
    with pytest.raises(RelextError, match="none of the training"):
        pipeline([("D1", "gout", "Illness")], [record("[gout]")])
    with pytest.raises(RelextError, match="probability"):
        pipeline(threshold=30)
    nlp = spacy.blank("en")
    nlp.add_pipe("concept_linker")
    with pytest.raises(RelextError, match="no names yet"):
        nlp("text")


@pytest.mark.parametrize(("overwrite", "expected"), [(False, "mine"), (True, "D4")])
def test_earlier_ids_stay_unless_overwritten(overwrite, expected):
    nlp = pipeline(overwrite=overwrite)
    doc = nlp.make_doc("anemia")
    doc.ents = [Span(doc, 0, 1, "Disease", kb_id="mine")]
    assert nlp(doc).ents[0].kb_id_ == expected


def test_given_entities_and_empty_texts_are_left_alone(nlp):
    doc = set_entities(nlp.make_doc("anemia"), [(0, 6, "Disease")])
    assert nlp(doc).ents[0].kb_id_ == ""
    assert nlp("").ents == ()


@pytest.mark.parametrize("step", [1, -1])
def test_a_span_group_in_any_order(step):
    nlp = pipeline(spans_key="sc")
    doc = nlp.make_doc("tacrolimus (FK506)")
    doc.spans["sc"] = [Span(doc, start, start + 1, "Chemical") for start in (0, 2)][::step]
    assert [span.kb_id_ for span in nlp(doc).spans["sc"]] == ["C3", "C3"]


def test_scores_count_the_mentions_that_have_a_gold_id(nlp):
    marked = "[anemia|Disease|D4] [cold|Disease|D9] [gout|Disease|D8] [flu]"
    example = make_example(nlp, record(marked), given_entities=False)
    example.predicted = nlp(tagged(nlp, marked))
    scores = nlp.get_pipe("concept_linker").score([example])
    assert (scores["link_acc"], scores["link_p"]) == (1 / 3, 1 / 2)


def test_it_is_saved_with_the_pipeline(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    marked = "[dodecyl benzene sulfonate|Chemical] [anaemia]"
    assert ids(spacy.load(tmp_path), marked) == ["C5", "D4"]
    path = tmp_path / "concept_linker/names.msgpack"
    srsly.write_msgpack(path, srsly.read_msgpack(path) | {"version": 99})
    with pytest.raises(RelextError, match="format 99"):
        spacy.load(tmp_path)


@given(st.text(min_size=1, max_size=30))
def test_any_name_gets_known_ids_or_none(nlp, name):
    doc = nlp.make_doc(name)
    doc.ents = [Span(doc, 0, len(doc), "Disease")]
    assert set(nlp(doc).ents[0].kb_id_.split("||")) <= {"", *(row[0] for row in TABLE)}


def test_learned_ranking_beats_the_untrained_one_on_cdr(shared):
    train, dev = (
        list(read_records(shared / f"corpora/cdr/CDR_{part}Set.PubTator.txt.gz"))[:200]
        for part in ("Training", "Development")
    )
    linker = Linker.build([], train)

    def right():
        pairs = ((item.text, gold_ids(item)) for item in dev)
        return sum(
            guess == kb_id
            for text, gold in pairs
            for guess, kb_id in zip(linker.link(text, [*gold], 0.3), gold.values(), strict=True)
        )

    with_weights = right()
    linker.weights = {}
    assert with_weights > right() + 30
