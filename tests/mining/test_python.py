import json
import zlib

import pandas
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_relext.mining import COLUMNS, extract_records, relation_rows
from spacy_relext.records import Entity, Evidence, Mention, Passage, Record, Relation
from spacy_relext.records.errors import RecordError, RelextError

TEXT = "Lithium was started. All was well. On lithium she\nshook. Then came a tremor."
ENTITIES = [
    Entity("Chemical", [Mention(0, 7), Mention(38, 45)], "D008094"),
    Entity("Disease", [Mention(69, 75)]),
]


def test_a_row_quotes_the_evidence():
    evidence, passages = Evidence((0, 7), (69, 75), ((12, 19),)), [Passage(0, 76, "results")]
    relations = [Relation(0, 1, "CID", 0.9, False, evidence, {"dose": "β"}), Relation(1, 0, None)]
    [row] = relation_rows(Record(TEXT, "7", ENTITIES, relations, passages, meta={"year": 2001.0}))
    assert json.loads(row["meta"]) == {"dose": "β"}
    assert list(row) == list(COLUMNS)
    assert list(row.values()) == [
        *("7", "Lithium", "Chemical", "D008094", "CID", "tremor", "Disease", None, 0.9),
        *("Lithium was started. … Then came a tremor.", "started"),
        *("Lithium", 0, 7, "tremor", 69, 75, False),
        *("results", 2001, row["meta"], None, zlib.crc32(TEXT.encode())),
    ]


def test_gold_relations_quote_the_nearest_mentions():
    entities = [*ENTITIES, Entity("Disease", [], "D1")]
    near, unmentioned = relation_rows(
        [Record(TEXT, None, entities, [Relation(0, 1, "CID"), Relation(0, 2, "CID")])]
    )
    assert near["evidence"] == "On lithium she shook. Then came a tremor."
    assert (near["document"], near["head"], near["head_mention"]) == ("#1", "Lithium", "lithium")
    assert (unmentioned["tail"], unmentioned["tail_start"]) == ("D1", None)


def test_evidence_stays_short_in_a_text_without_sentences():
    text = "word " * 10_000
    entities = [Entity("A", [Mention(start, start + 4)]) for start in (10_000, 40_000)]
    [row] = relation_rows(Record(text, "1", entities, [Relation(0, 1, "r")]))
    assert len(row["evidence"]) < 2_100


@given(st.lists(st.integers(0, len(TEXT)), min_size=4, max_size=4, unique=True))
def test_the_evidence_holds_both_mentions(offsets):
    entities = [Entity("A", [Mention(*sorted(pair))]) for pair in (offsets[:2], offsets[2:])]
    [row] = relation_rows(Record(TEXT, "1", entities, [Relation(0, 1, "r")]))
    assert row["head_mention"] in row["evidence"]
    assert row["tail_mention"] in row["evidence"]


def test_rows_of_docs_make_a_data_frame(rules_path):
    docs = spacy.load(rules_path).pipe(["Nothing.", "Lithium caused tremor."])
    frame = pandas.DataFrame(relation_rows(docs))
    assert frame[["document", "head", "tail"]].values.tolist() == [["#2", "Lithium", "tremor"]]


def test_a_refused_record_raises_unless_it_is_handled(rules_path):
    nlp, texts, broken = spacy.load(rules_path), ["a", Record("REFUSE", "x"), "c"], []
    with pytest.raises(RecordError, match="record 2, document x: the document has too many"):
        list(extract_records(nlp, texts))
    assert [r.text for r in extract_records(nlp, texts, on_error=broken.append)] == ["a", "c"]
    assert [item.place.document for item in broken] == ["x"]


def test_a_threshold_holds_for_one_call_alone(trained_path):
    nlp, text = spacy.load(trained_path), "Lithium caused tremor, and aspirin relieved headache."
    usual = len(nlp(text)._.relations)
    records = extract_records(nlp, [text, text], threshold=0, batch_size=1)
    assert len(next(records).relations) > usual
    assert len(nlp(text)._.relations) == usual
    with pytest.raises(RelextError, match="from 0 to 1"):
        list(extract_records(nlp, [text], threshold=50))


@pytest.mark.parametrize("given_entities", [False, True])
def test_new_words_are_forgotten(trained_path, monkeypatch, given_entities):
    def run(words):
        nlp = spacy.load(trained_path)
        monkeypatch.setattr("spacy_relext.mining.annotate._CACHED_WORDS", len(nlp.vocab) + words)
        entities = [Entity("Chemical", [Mention(0, 7)]), Entity("Disease", [Mention(15, 21)])]
        records = [Record(f"Lithium caused tremor in w{n}x.", None, entities) for n in range(30)]
        found = list(extract_records(nlp, records, given_entities=given_entities, batch_size=4))
        return found, "w29x" in nlp.vocab.strings

    (expected, remembered), (found, remembered_in_zone) = run(1000), run(10)
    assert remembered
    assert not remembered_in_zone
    assert found == expected
    assert any(record.relations for record in found)
