"""Setting entities and relations on a `Doc`, and reading them back."""

import numpy
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Span

from spacy_relext import (
    Entity,
    Mention,
    Record,
    Relation,
    RelextError,
    get_entities,
    gold_doc,
    input_doc,
    set_entities,
    set_relations,
    to_record,
)

TEXT = "Lithium caused renal failure, so lithium ended."
NLP = spacy.blank("en")


@pytest.fixture
def doc():
    return NLP(TEXT)


def described(doc):
    return [(e.label, e.id, [span.text for span in e.mentions]) for e in get_entities(doc)]


def test_every_form_of_an_entity(doc):
    forms = [
        Span(doc, 0, 1, "A", kb_id="1"),
        (0, 7, "A", "2"),
        [Span(doc, 0, 1, "A"), doc[6:7]],
        Entity("B", [Mention(15, 28)]),
        {"label": "B", "mentions": [{"start": 21, "end": 28}]},
    ]
    assert described(set_entities(doc, forms)) == [
        ("A", "1", ["Lithium"]),
        ("A", "2", ["Lithium"]),
        ("A", None, ["Lithium", "lithium"]),
        ("B", None, ["renal failure"]),
        ("B", None, ["failure"]),
    ]
    assert [span.text for span in doc.ents] == ["Lithium", "renal failure", "lithium"]


def test_mentions_with_one_label_and_id_are_one_entity(doc):
    set_entities(doc, [(0, 7, "A", "1"), (15, 20, "B", "1"), (33, 40, "A", "1")])
    assert described(doc) == [("A", "1", ["Lithium", "lithium"]), ("B", "1", ["renal"])]


@pytest.mark.parametrize("no_id", ["", "NIL", "-1"])
def test_mentions_that_a_linker_left_without_an_id_stay_apart(doc, no_id):
    doc.ents = [Span(doc, 0, 1, "A", kb_id=no_id), Span(doc, 2, 4, "A", kb_id=no_id)]
    assert [entity.id for entity in to_record(doc).entities] == [None, None]
    set_entities(doc, doc.ents)
    assert described(doc) == [("A", None, ["Lithium"]), ("A", None, ["renal failure"])]


def test_a_composite_mention_joins_each_of_its_entities(doc):
    set_entities(doc, [(15, 28, "A", "1||2"), (0, 7, "A", "2")])
    assert described(doc) == [
        ("A", "1", ["renal failure"]),
        ("A", "2", ["renal failure", "Lithium"]),
    ]


def test_offsets_and_indices_from_an_array(doc):
    set_entities(doc, [(start, end, "A") for start, end in numpy.array([[0, 7], [15, 28]])])
    set_relations(doc, [(numpy.int64(0), "r", numpy.int64(1))])
    assert repr(doc._.relations) == "[Lithium [A] -r-> renal failure [A]]"


def test_every_form_of_a_relation(doc):
    set_entities(doc, [(0, 7, "A", "1"), (33, 40, "A", "1"), (15, 28, "B")])
    forms = [
        (doc[6:7], "a", doc[2:4]),
        (1, "b", 0),
        Relation(0, 1, "c", symmetric=True),
        {"head": 1, "tail": 0, "label": "d"},
        (0, None, 1),
    ]
    found = [(r.head.index, r.label, r.tail.index) for r in set_relations(doc, forms)._.relations]
    assert found == [(0, "a", 1), (1, "b", 0), (0, "c", 1), (1, "d", 0)]
    assert to_record(doc).relations[-1].is_negative
    assert doc._.relations[0].head == doc._.relations[1].tail
    assert doc._.relations[0].score is doc._.relations[0].evidence is None


def test_a_spans_label_chooses_between_entities_that_share_it(doc):
    set_entities(doc, [(0, 7, "A"), (0, 7, "B"), (15, 28, "C")])
    set_relations(doc, [(Span(doc, 0, 1, "B"), "r", doc[2:4])])
    assert doc._.relations[0].head.label == "B"
    with pytest.raises(RelextError, match="exactly one entity"):
        set_relations(doc, [(doc[0:1], "r", doc[2:4])])


def test_no_relations_is_not_the_same_as_no_annotation(doc):
    assert doc._.relations == []
    assert to_record(doc) == Record(TEXT)
    assert to_record(set_relations(doc, [])).relations == []


@pytest.mark.parametrize(("partial", "tag"), [((), "O"), (("entities",), "")])
def test_gold_documents_tell_ner_about_the_other_tokens(partial, tag):
    gold = gold_doc(NLP, Record(TEXT, entities=[Entity("A", [Mention(0, 7)])], partial=partial))
    assert gold[1].ent_iob_ == set_relations(gold, [])[1].ent_iob_ == tag


@pytest.mark.parametrize(
    ("entity", "message"),
    [
        (lambda doc: Span(doc, 3, 3, "A"), "takes token indices"),
        (lambda doc: doc[15:28], "takes token indices"),
        (lambda doc: doc[0:1], '"label" is empty'),
        (lambda doc: Span(doc.copy(), 0, 1, "A"), "another Doc"),
        (lambda doc: doc.char_span(0, 3, "A"), "not None"),
        (lambda doc: (40, 99, "A"), "outside the text of 47 characters"),
        (lambda doc: "Lithium", "not 'Lithium'"),
    ],
)
def test_a_wrong_entity_is_refused_and_changes_nothing(doc, entity, message):
    before = to_record(set_relations(set_entities(doc, [(0, 7, "A")]), [(0, "r", 0)]))
    with pytest.raises(RelextError, match=message):
        set_entities(doc, [(15, 28, "B"), entity(doc)])
    assert to_record(doc) == before


def test_a_character_offset_as_an_argument_is_refused(doc):
    set_entities(doc, [(0, 7, "A"), (15, 28, "B")])
    with pytest.raises(RelextError, match="not a token or character offset"):
        set_relations(doc, [(0, "r", 15)])


def test_given_entities_must_be_annotated():
    with pytest.raises(RelextError, match="has none annotated"):
        input_doc(NLP, Record(TEXT), given_entities=True)


@st.composite
def records(draw):
    text = draw(st.text("ab -.\n\u00a0é😀", min_size=1, max_size=20))
    offsets = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True)
    mentions = st.lists(offsets.map(lambda pair: Mention(*sorted(pair))), max_size=3)
    entity = st.builds(Entity, st.sampled_from("AB"), mentions, st.sampled_from([None, "1"]))
    entities = draw(st.lists(entity, min_size=1, max_size=3))
    index = st.integers(0, len(entities) - 1)
    relations = draw(st.lists(st.builds(Relation, index, index, st.just("r")), max_size=3))
    return Record(text, "doc", entities, relations, meta={"source": ["a", 1]})


@given(records())
def test_a_record_comes_back_from_a_doc_whatever_its_offsets(record):
    doc = gold_doc(NLP, record)
    assert to_record(doc) == record
    for entity in get_entities(doc):
        for (start, end), span in zip(entity.offsets, entity.mentions, strict=True):
            assert len(span) and record.text[start:end].strip(" ") in span.text_with_ws

    given = to_record(input_doc(NLP, record, given_entities=True))
    assert (given.entities, given.relations, given.meta) == (record.entities, None, record.meta)
    assert to_record(input_doc(NLP, record)).entities is None
