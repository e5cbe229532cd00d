"""The extractor beside other extractors, other packages and the user's own edits."""

import subprocess
import sys
from dataclasses import replace

import pytest
import spacy

from spacy_relext import (
    add_extractor,
    calibrate,
    clear_entities,
    evaluate,
    get_entities,
    set_entities,
    set_relations,
    to_record,
)

TEXT = "Lithium caused tremor and rash."


@pytest.fixture(scope="module")
def other(kit, demo_train):
    """An extractor with labels of its own."""
    return kit.train([relabelled(record) for record in demo_train[:100]], steps=20)


def relabelled(record):
    return replace(
        record, relations=[replace(r, label="about") for r in record.positive_relations()]
    )


@pytest.fixture
def both(small, other):
    add_extractor(small, other, name="second")
    return small


def with_ents(nlp, *spans):
    doc = nlp.make_doc(TEXT)
    doc.ents = [doc.char_span(*span) for span in spans]
    return doc


def triples(doc):
    return sorted((r.head.text, r.label, r.tail.text) for r in doc._.relations)


@pytest.mark.parametrize("given", [False, True])
def test_each_extractor_replaces_only_its_own_relations(both, given):
    for name in both.pipe_names:
        both.get_pipe(name).threshold = 0.0
    doc = with_ents(both, (0, 7, "Chemical"), (15, 21, "Disease"))
    doc = both(both(set_entities(doc, doc.ents) if given else doc))
    assert triples(doc) == [("Lithium", label, "tremor") for label in ("about", "causes", "treats")]
    assert len(get_entities(doc)) == 2
    both.get_pipe("relation_extractor").threshold = 1.0
    assert triples(both.get_pipe("relation_extractor")(doc)) == [("Lithium", "about", "tremor")]


def test_two_extractors_may_have_different_entities(small, other):
    add_extractor(small, other, name="second", spans_key="sc").threshold = 0.0
    small.get_pipe("relation_extractor").threshold = {"causes": 0.0, "treats": 1.0}
    doc = with_ents(small, (0, 7, "Chemical"), (15, 21, "Disease"))
    doc.spans["sc"] = [doc.char_span(0, 7, "Chemical"), doc.char_span(26, 30, "Disease")]
    assert triples(small(doc)) == [("Lithium", "about", "rash"), ("Lithium", "causes", "tremor")]
    assert [entity.text for entity in get_entities(doc)] == ["Lithium", "tremor", "rash"]


def test_each_extractor_is_calibrated_and_scored_as_it_is_alone(both, small_path, demo_dev):
    mixed = [replace(r, relations=r.relations + relabelled(r).relations) for r in demo_dev]
    alone = calibrate(spacy.load(small_path), demo_dev)
    calibrate(both, mixed)
    assert both.get_pipe("relation_extractor").calibration(True) == alone.get_pipe(
        "relation_extractor"
    ).calibration(True)
    scores = evaluate(both, mixed, given_entities=True).by_mention.per_label
    assert scores["about"].f > 0.5
    assert (
        scores["causes"]
        == evaluate(alone, demo_dev, given_entities=True).by_mention.per_label["causes"]
    )


def test_edits_to_given_entities_are_reported_and_can_be_taken_up(eager):
    doc = set_entities(eager.make_doc(TEXT), [(0, 7, "Chemical"), (15, 21, "Disease")])
    doc.ents = [doc.ents[0], doc.char_span(26, 30, "Disease")]
    with pytest.warns(UserWarning, match="clear_entities"):
        assert {r.tail.text for r in eager(doc)._.relations} == {"tremor"}
    assert {r.tail.text for r in eager(clear_entities(doc))._.relations} == {"rash"}


@pytest.mark.filterwarnings("error")
def test_once_cleared_a_document_gets_the_pipelines_entities(trained_path):
    nlp = spacy.load(trained_path)
    doc = nlp(set_entities(nlp.make_doc(TEXT), [(8, 14, "Chemical")]))
    assert to_record(nlp(clear_entities(doc))) == to_record(nlp(TEXT))
    assert doc._.relations


def test_a_pipeline_in_which_nothing_sets_entities_says_so_once(small, recwarn):
    list(small.pipe([TEXT, TEXT]))
    assert ["Nothing has set doc.ents" in str(each.message) for each in recwarn] == [True]


def test_a_relations_meta_reaches_the_doc(eager):
    doc = with_ents(eager, (0, 7, "Chemical"), (15, 21, "Disease"))
    set_relations(doc, [{"head": 0, "tail": 1, "label": "causes", "meta": {"novel": True}}])
    assert doc._.relations[0].meta == {"novel": True}


def test_another_packages_extension_is_left_alone(trained_path):
    script = """if True:
        import sys
        from spacy.tokens import Doc
        Doc.set_extension("relations", default="theirs")
        import spacy, spacy_relext
        doc = spacy.load(sys.argv[1])("Ibuprofen caused a rash.")
        print(doc._.relations, spacy_relext.get_relations(doc)[0].label)
    """
    run = subprocess.run(
        [sys.executable, "-c", script, trained_path], capture_output=True, text=True
    )
    assert run.stdout == "theirs causes\n"
    assert run.stderr.count("spacy_relext.get_relations") == 1


def test_ids_of_different_namespaces_are_different_features(kit):
    def record(kb_id, *relations):
        return kit.record(
            f"[It|Chemical|{kb_id}] came. So. Then. Now. [That|Disease] came.", *relations
        )

    related = [record(kb_id, (0, "causes", 1)) for kb_id in ("GO:0001", "D008094")]
    nlp = kit.train([*related, record("HP:0001"), record("D000001")])
    found = [
        bool(kit.found(nlp, record(i)))
        for i in ("GO:0001", "HP:0001", "MESH:D008094", "MESH:D000001")
    ]
    assert found == [True, False, True, False]
