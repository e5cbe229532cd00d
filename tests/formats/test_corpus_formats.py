"""SemEval, i2b2, DocRED and SciERC."""

import pytest

from spacy_relext.formats import input_files, read_records
from spacy_relext.records.errors import RecordError

SENTENCE = '1\t"The <e1>fire</e1> came from a "hot" <e2>stove</e2>."\n'


@pytest.mark.parametrize(
    ("label", "triple"),
    [
        ("Cause-Effect(e2,e1)", ("stove", "Cause-Effect", "fire")),
        ("Cause-Effect(e1,e2)", ("fire", "Cause-Effect", "stove")),
        ("Other", ("fire", "Other", "stove")),
    ],
)
def test_semeval(read, triples, label, triple):
    [record] = read("a.TXT", f"{SENTENCE}{label}\nComment: hm\n\n")
    assert (record.id, record.text) == ("1", 'The fire came from a "hot" stove.')
    assert (triples(record), record.meta) == ([triple], {"comment": "hm"})


def test_semeval_without_labels_is_not_annotated(read):
    assert [record.relations for record in read("a.txt", SENTENCE * 2)] == [None, None]


def test_semeval_needs_both_tags(read):
    with pytest.raises(RecordError, match=r"line 2, document 2: the sentence needs"):
        read("a.txt", f'{SENTENCE}2\t"Only <e1>one</e1>."\n')


@pytest.mark.parametrize("folders", [("", "", ""), ("txt/", "concept/", "rel/")])
@pytest.mark.parametrize("pain", ["2:3 2:4", "2:4 2:5"])
def test_i2b2(save, tmp_path, triples, folders, pain):
    aspirin, pain = 'c="aspirin" 2:0 2:0', f'c="chest pain" {pain}'
    save(f"{folders[0]}r1.txt", "Discharge summary\nAspirin  given for chest pain .\n")
    concepts = save(f"{folders[1]}r1.con", f'{aspirin}||t="treatment"\n{pain}||t="problem"\n')
    assert next(read_records(tmp_path)).relations is None
    save(f"{folders[2]}r1.rel", f'{aspirin}||r="TrAP"||{pain}\n')
    [record] = read_records(tmp_path)
    assert (record.id, triples(record)) == ("r1", [("Aspirin", "TrAP", "chest pain")])
    assert input_files(tmp_path) == [concepts]


def test_i2b2_errors_name_the_companion(save):
    save("r1.txt", "Aspirin")
    save("r1.rel", "\nnonsense\n")
    with pytest.raises(RecordError, match=r"r1\.rel, line 2: expected a line like"):
        list(read_records(save("r1.con", "")))


def test_docred(read, quoted, triples):
    def mention(sentence, start, end):
        return {"sent_id": sentence, "pos": [start, end], "type": "LOC"}

    data = {
        "title": "Oslo",
        "sents": [["Oslo", "is", "old", "."], ["It", "is", "in", "South", "Norway"]],
        "vertexSet": [[mention(0, 0, 1), mention(1, 0, 1)], [mention(1, 3, 5)]],
    }
    labels = [{"h": 0, "t": 1, "r": r, "evidence": [1]} for r in ("P17", "P131")]
    record, unlabelled = read("a.json", [data | {"labels": labels}, data])
    assert quoted(record) == ["Oslo", "It", "South Norway"]
    assert triples(record) == [("Oslo", "P17", "South Norway"), ("Oslo", "P131", "South Norway")]
    assert (record.relations[0].meta, unlabelled.relations) == ({"evidence": [1]}, None)


def test_scierc(read, triples):
    data = {
        "doc_key": "d",
        "sentences": [["-LRB-", "CRF", "-RRB-"], ["It", "tags", "proper", "names"]],
        "ner": [[[1, 1, "Method"]], [[5, 6, "Task"]]],
        "relations": [[], [[3, 3, 5, 6, "USED-FOR"]]],
        "clusters": [[[1, 1], [3, 3]]],
    }
    [record] = read("a.json", data)
    assert record.text == "( CRF ) It tags proper names"
    assert triples(record) == [("It", "USED-FOR", "proper names")]
    assert record.meta == {"clusters": [[[2, 5], [8, 10]]]}


def test_docred_names_are_checked(read, report):
    vertices = [[{"name": name, "pos": [0, 2], "sent_id": 0, "type": "A"}] for name in ("A-b", "c")]
    read("a.json", {"text": "extra", "sents": [["a", "b", "c"]], "vertexSet": vertices})
    assert [tally.count for tally in report.repaired.values()] == [1]
    assert "'c', 'a b'" in report.notes()
