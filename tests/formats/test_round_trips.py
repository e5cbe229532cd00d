"""Writing and reading back keeps all that a format can hold."""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from spacy_relext.formats import Report, read_records, write_records
from spacy_relext.records import Entity, Evidence, Mention, Passage, Record, Relation

TEXTS = st.text(list("abZ9 .|<&\"'#é测💊\u2028\n\t"), min_size=8, max_size=40)
IDS = ["D1", "MESH:D2", "7157", "p|SUB|V|600|E", "Paris,_Texas", "tmVar:c|DEL|5|A;RS#:12"]
SYMMETRIC = {"binds": True, "CID": False, "No-rel": False, "bio:born_at": False}


@st.composite
def records(draw, *, grouped=True, gapped=True):
    text = draw(TEXTS)
    edges = st.sampled_from([i for i, c in enumerate(text) if not c.isspace()] or [None])

    def mention():
        a, b, c, d = sorted(draw(edges) for _ in range(4))
        has_gap = gapped and text[b + 1 : c].strip() and draw(st.booleans())
        return Mention(a, d + 1, ((a, b + 1), (c, d + 1)) if has_gap else ())

    entities = []
    for id in draw(st.lists(st.sampled_from([*IDS, 1, 2, 3]), unique=True, max_size=5)):
        if text.strip():
            mentions = {mention() for _ in range(draw(st.integers(1, 3 if grouped else 1)))}
            label = draw(st.sampled_from(["Chemical", "Disease"]))
            entities.append(Entity(label, sorted(mentions), id if id in IDS else None))
    index = st.integers(0, max(len(entities) - 1, 0))
    links = draw(st.lists(st.tuples(index, index, st.sampled_from(list(SYMMETRIC))), max_size=4))
    score = draw(st.none() | st.floats(0, 1))
    relations = [
        Relation(head, tail, label, score, SYMMETRIC[label])
        for head, tail, label in (links if entities else [])
        if label != "CID" or (entities[head].label, entities[tail].label) != ("Disease", "Chemical")
    ]
    cut = draw(st.integers(1, len(text) - 2))
    passages = draw(
        st.sampled_from([[], [Passage(0, cut, "title"), Passage(cut + 1, len(text), "abstract")]])
    )
    meta = draw(st.sampled_from([{}, {"ward": "é & <b>"}]))
    return Record(
        text, draw(st.sampled_from(["1", "note 7"])), entities, relations, passages, meta=meta
    )


def round_trip(record, format, edit=None):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "out.spacy" if format == "spacy" else "out")
        write_records([record], path, format=format, report=Report())
        if edit:
            path.write_text(edit(path.read_text("utf-8")), "utf-8")
        [result] = read_records(path, report=Report())
    return result


def graph(record, *, gaps=True, scores=True, symmetry=True):
    """The entities and relations, whatever their order."""

    def entity(e):
        mentions = {m if gaps else Mention(m.start, m.end) for m in e.mentions}
        return e.id, e.label, frozenset(mentions)

    entities = [entity(e) for e in record.entities]
    return Counter(entities), Counter(
        (entities[r.head], r.label, entities[r.tail], scores and r.score, symmetry and r.symmetric)
        for r in record.relations
    )


EVERYTHING = Record(
    "Lithium caused tremor.\r\n",
    "1",
    [Entity("Chemical", [Mention(0, 4)], "D1", {"a": [1]}), Entity("Disease", [], "D2")],
    [Relation(0, 1, None), Relation(0, 0, "x", 0.5, True, Evidence((0, 4), (0, 4), ((8, 14),)))],
    [Passage(0, 7, "title")],
    ("relations",),
    {"nested": {"list": [1, None]}},
)


@given(records())
@example(EVERYTHING)
@example(Record(""))
def test_jsonl(record):
    assert round_trip(record, "jsonl") == record


@settings(max_examples=8)
@given(records())
@example(EVERYTHING)
@example(Record("Not annotated."))
def test_spacy(record):
    assert round_trip(record, "spacy") == record


@given(records(gapped=False))
def test_pubtator(record):
    result = round_trip(record, "pubtator")
    assert result.id == record.id
    assert result.text == record.text.replace("\n", " ").replace("\t", " ")
    assert graph(result, symmetry=False) == graph(record, symmetry=False)
    if record.passages and record.text[record.passages[0].end].isspace():
        assert result.passages == record.passages


@pytest.mark.parametrize("format", ["bioc-xml", "bioc-json"])
@given(record=records())
def test_bioc(format, record):
    result = round_trip(record, format)
    assert graph(result) == graph(record)
    assert replace(result, entities=record.entities, relations=record.relations) == record


@given(records(grouped=False))
def test_brat(record):
    result = round_trip(record, "brat")
    assert (result.id, result.text) == (record.id, record.text)
    has_line_break = any("\n" in record.text[m.start : m.end] for _, m in record.mentions())
    features = {"scores": False, "gaps": not has_line_break}
    assert graph(result, **features) == graph(record, **features)


@settings(max_examples=12)
@given(records(grouped=False, gapped=False))
def test_prodigy(record):
    def check_tokens(line):
        task = json.loads(line)
        tokens = task["tokens"]
        assert "".join(token["text"] + " " * token["ws"] for token in tokens) == record.text
        for span in task["spans"]:
            assert tokens[span["token_start"]]["start"] == span["start"]
            assert tokens[span["token_end"]]["end"] == span["end"]
        return line

    result = round_trip(record, "prodigy", check_tokens)
    assert (result.id, result.text, result.meta) == (record.id, record.text, record.meta)
    assert result.entities == record.entities
    # An arrow names its ends by offsets and label, so twins cannot be told apart.
    if len({(entity.label, mention) for entity, mention in record.mentions()}) == len(
        record.entities
    ):
        assert result.relations == record.relations


@given(records(grouped=False, gapped=False))
def test_label_studio_once_the_predictions_are_accepted(record):
    result = round_trip(
        record, "labelstudio", lambda text: text.replace('"predictions"', '"annotations"')
    )
    assert (result.id, result.text, result.meta) == (record.id, record.text, record.meta)
    assert graph(result) == graph(record)


@pytest.mark.parametrize("format", ["pubtator", "bioc-xml", "brat", "prodigy"])
def test_a_null_label_stays_negative(format):
    entities = [Entity("A", [Mention(0, 1)]), Entity("B", [Mention(2, 3)])]
    [relation] = round_trip(Record("a b", "1", entities, [Relation(0, 1, None)]), format).relations
    assert relation.is_negative


@pytest.mark.parametrize(
    ("evidence", "expected"),
    [(None, ((20, 21), (22, 23))), (Evidence((0, 1), (8, 9)), ((0, 1), (8, 9)))],
)
def test_an_arrow_joins_the_evidence_or_the_closest_mentions(evidence, expected):
    entities = [
        Entity("A", [Mention(0, 1), Mention(20, 21)], "D1"),
        Entity("B", [Mention(8, 9), Mention(22, 23)], "D2"),
    ]
    result = round_trip(
        Record("x" * 30, "1", entities, [Relation(0, 1, "r", evidence=evidence)]), "brat"
    )
    [relation] = result.relations
    assert [entity.id for entity in result.entities] == ["D1", "D1", "D2", "D2"]
    assert [result.entities[i].mentions for i in (relation.head, relation.tail)] == [
        [Mention(*offsets)] for offsets in expected
    ]


@pytest.mark.parametrize("format", ["pubtator", "bioc-json", "brat", "prodigy", "labelstudio"])
def test_writers_report_what_they_cannot_hold(tmp_path, format):
    with pytest.warns(UserWarning, match=r"(?s)evidence.*document 1.*partial annotation"):
        write_records([EVERYTHING], tmp_path / "out", format=format)


@pytest.mark.parametrize("format", ["pubtator", "bioc-json", "brat"])
def test_writers_report_that_bare_text_will_look_annotated(tmp_path, format):
    with pytest.warns(UserWarning, match="no relations and no annotation"):
        write_records([Record("Bare.")], tmp_path / "out", format=format)


def test_a_corpus_is_equal_in_a_new_process(tmp_path):
    write_records([EVERYTHING], tmp_path / "corpus.spacy")
    code = "import sys; from spacy_relext import read_records; print(*read_records(sys.argv[1]))"
    output = subprocess.check_output([sys.executable, "-c", code, tmp_path / "corpus.spacy"])
    assert output.decode().strip() == repr(EVERYTHING)
