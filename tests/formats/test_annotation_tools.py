"""Prodigy, Label Studio, and the `.spacy` files of spaCy's tutorial."""

import json
import pickle
import zlib

import pytest
import spacy
import srsly
from spacy.tokens import DocBin

from spacy_relext.records.errors import RecordError, RelextError

TEXT = "Aspirin blocks COX"
ASPIRIN = {"start": 0, "end": 7, "label": "Drug"}
TOKENS = [{"start": 0, "end": 7}, {"start": 8, "end": 14}, {"start": 15, "end": 18}]


def prodigy_task(**fields):
    return {"text": TEXT, "spans": [ASPIRIN], "tokens": TOKENS, "answer": "accept"} | fields


def test_prodigy_reads_only_accepted_records(read, report):
    answers = ("reject", "accept", "ignore")
    lines = "\n".join(json.dumps(prodigy_task(id=answer, answer=answer)) for answer in answers)
    assert [record.id for record in read("a.jsonl", lines)] == ["accept"]
    assert len(report.lost) == 2


@pytest.mark.parametrize(
    "spans", [{}, {"head_span": ASPIRIN, "child_span": {"start": 15, "end": 18, "label": None}}]
)
def test_a_bare_token_is_an_entity_with_a_generic_label(read, report, triples, spans):
    relation = {"head": 0, "child": 2, "label": "No-rel"} | spans
    [record] = read("a.jsonl", prodigy_task(relations=[relation]))
    assert triples(record) == [("Aspirin", "No-rel", "COX")]
    assert [entity.label for entity in record.entities] == ["Drug", "ENTITY"]
    assert [tally.count for tally in report.repaired.values()] == [1]


@pytest.mark.parametrize(
    ("view", "relations", "partial"),
    [("relations", [], ()), ("ner_manual", None, ()), ("ner", None, ("entities",))],
)
def test_prodigy_claims_only_what_its_interface_asked(read, view, relations, partial):
    [record] = read("a.jsonl", prodigy_task(_view_id=view))
    assert (record.relations, record.partial) == (relations, partial)


def test_prodigy_is_recognised_whatever_keys_the_task_brought(read, quoted):
    [record] = read("a.jsonl", prodigy_task(_task_hash=1, entities=["mine"]))
    assert (quoted(record), record.meta) == (["Aspirin"], {"entities": ["mine"]})


def region(id, start, end, text, to_name="text", labels=("T",)):
    value = {"start": start, "end": end, "text": text, "labels": list(labels)}
    return {"id": id, "type": "labels", "from_name": "label", "to_name": to_name, "value": value}


def arrow(**fields):
    return {"type": "relation", "from_id": "a", "to_id": "b"} | fields


def annotation(*extra, **fields):
    return {"result": [*extra, region("a", 0, 7, "Aspirin"), region("b", 15, 18, "COX")]} | fields


def export(*annotations, **fields):
    return [{"id": 5, "data": {"text": TEXT}, "annotations": list(annotations)} | fields]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (
            {"direction": "right", "labels": ["R", "S"]},
            [("Aspirin", "R", "COX"), ("Aspirin", "S", "COX")],
        ),
        ({"direction": "left", "labels": ["R"]}, [("COX", "R", "Aspirin")]),
        ({"direction": "bi", "labels": ["R"]}, [("Aspirin", "R", "COX")]),
        ({"labels": []}, [("Aspirin", "RELATED", "COX")]),
        ({}, [("Aspirin", "RELATED", "COX")]),
    ],
)
def test_arrows(read, triples, fields, expected):
    [record] = read("a.json", export(annotation(arrow(**fields))))
    assert triples(record) == expected
    assert record.relations[0].symmetric == (fields.get("direction") == "bi")


def test_drafts_predictions_and_cancelled_work_are_not_read(read, report):
    unread = {"drafts": [annotation()], "predictions": [annotation()]}
    [record] = read("a.json", export(annotation(was_cancelled=True), **unread))
    assert (record.id, record.text, record.entities, record.relations) == ("5", TEXT, None, None)
    assert len(report.lost) == 2


@pytest.mark.parametrize(
    ("ground_truth", "annotator", "label"),
    [
        (False, None, "late"),
        (True, None, "early"),
        (False, "Ann@example.org", "early"),
        (True, "2", "late"),
    ],
)
def test_several_annotators(read, report, ground_truth, annotator, label):
    late = annotation(arrow(labels=["late"]), updated_at="2024-02-01", completed_by=2)
    early = annotation(arrow(labels=["early"]), updated_at="2024-01-01", ground_truth=ground_truth)
    early["completed_by"] = {"id": 1, "email": "ann@example.org"}
    [record] = read("a.json", export(late, early), annotator=annotator)
    assert [relation.label for relation in record.relations] == [label]
    assert ("--annotator" in report.notes()) == (annotator is None)


def test_the_regions_choose_the_text_field(read):
    [record] = read("a.json", export(annotation(), data={"text": "A summary", "note": TEXT}))
    assert (record.text, record.meta) == (TEXT, {"text": "A summary"})


def test_regions_in_two_text_fields(read, triples):
    result = [
        region("a", 0, 7, "Aspirin", "t"),
        region("b", 7, 10, "COX", "b"),
        arrow(labels=["R"]),
    ]
    [record] = read(
        "a.json", export({"result": result}, data={"head": "Aspirin", "body": "blocks COX"})
    )
    assert (record.text, triples(record)) == (TEXT, [("Aspirin", "R", "COX")])


def test_offsets_in_utf16(read, quoted):
    result = [region("a", 5, 6, "x")]
    [record] = read("a.json", export({"result": result}, data={"text": "💊💊 x y x"}))
    assert (quoted(record), record.entities[0].mentions[0].start) == (["x"], 3)


def test_choices_become_meta(read):
    negated = region("a", 0, 7, "Aspirin") | {"type": "choices", "from_name": "status"}
    negated["value"] = {"start": 0, "end": 7, "choices": ["negated"]}
    topic = {"type": "choices", "from_name": "topic", "value": {"choices": ["drugs"]}}
    [record] = read("a.json", export(annotation(negated, topic)))
    assert (record.meta, record.entities[0].meta) == ({"topic": ["drugs"]}, {"status": ["negated"]})
    assert [entity.label for entity in record.entities] == ["T", "T"]


def test_older_exports_and_cloud_storage_files(read):
    expected = read("a.json", export(annotation()))
    task = {"id": 5, "data": {"text": TEXT}}
    assert read("b.json", task | {"completions": [annotation()]}) == expected
    assert read("17", annotation(id=17, task=task)) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ([{"text": TEXT, "annotator": 1, "annotation_id": 2}], "JSON-MIN"),
        (export(annotation(), data={"text": "/data/upload/1/note.txt"}), "links to the text"),
        (export({"result": [{"value": {"start": "/p[1]", "startOffset": 0}}]}), "places in HTML"),
    ],
)
def test_exports_that_lack_what_is_needed(read, content, cause):
    with pytest.raises(RecordError, match=cause):
        read("a.json", content)


def test_the_tutorials_corpus(read, triples):
    doc = spacy.blank("xx")(TEXT)
    doc.ents = [doc.char_span(0, 7, "GGP"), doc.char_span(8, 18, "GGP")]
    doc.user_data["._.", "rel", None, None] = {
        (0, 1): {"Binds": 1.0, "Regulates": 0.0},
        (1, 0): {"Binds": 0.0, "Regulates": 0.0},
    }
    [record] = read("a.spacy", DocBin(store_user_data=True, docs=[doc]).to_bytes())
    assert triples(record) == [("Aspirin", "Binds", "blocks COX")]
    [stripped] = read("b.spacy", DocBin(docs=[doc]).to_bytes())
    assert (stripped.entities, stripped.relations) == (record.entities, None)


def test_a_docbin_unpickles_nothing(read, tmp_path):
    class Payload:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    pickled = pickle.dumps(Payload())
    array = {b"nd": True, b"kind": b"O", b"type": "|O", b"shape": [1], b"data": pickled}
    for content in (pickled, zlib.compress(pickled), zlib.compress(srsly.msgpack_dumps(array))):
        with pytest.raises(RecordError, match="not a spaCy DocBin"):
            read("a.spacy", content)
    assert not (tmp_path / "ran").exists()


def test_an_annotator_who_annotated_nothing_is_an_error(read):
    people = [{"id": 1, "email": "ann@example.org"}, 2]
    task = {
        "data": {"text": "a"},
        "annotations": [{"completed_by": p, "result": []} for p in people],
    }
    with pytest.raises(RelextError, match=r"by an@example\.org.* are 1, 2, ann@example\.org"):
        read("a.json", [task], annotator="an@example.org")


def test_prodigy_relations_without_tokens(read, triples):
    spans = [{"start": 0, "end": 7, "label": "A"}, {"start": 16, "end": 22, "label": "B"}]
    task = {"text": "Lithium, causes tremor.", "spans": spans}
    [record] = read("a.jsonl", task | {"relations": [{"head": 0, "child": 3, "label": "R"}]})
    assert triples(record) == [("Lithium", "R", "tremor")]
    with pytest.raises(RecordError, match=r'token 2 is in no span.*"tokens".*"head_span"'):
        read("a.jsonl", task | {"relations": [{"head": 0, "child": 2, "label": "R"}]})
