"""Our scores equal those of the corpora's official scorers."""

import re

import pytest

from spacy_relext.formats import Report, read_records
from spacy_relext.records import Entity, Mention, Record, Relation
from spacy_relext.scoring import EntityScores, RelationScores


def cdr_scores(shared, scores, predictions):
    folder = shared / "scorers" / "cdr"
    predicted = {r.id: r for r in read_records([folder / predictions], report=Report())}
    for gold in read_records([folder / "CDR_sample.gold.PubTator"]):
        scores.add(gold, predicted[gold.id])
    return scores.to_json()


def counts(scores):
    return scores["tp"], scores["fp"], scores["fn"]


def test_cdr_relations(shared):
    scores = cdr_scores(shared, RelationScores(by="id"), "CDR_sample.test.CID.PubTator")
    assert counts(scores["micro"]) == (90, 533, 33)


# By id, the kit's manual says 150, 56 and 64. Its program, run on these files, prints the below.
@pytest.mark.parametrize(("by", "expected"), [("span", (303, 105, 121)), ("id", (149, 57, 65))])
def test_cdr_diseases(shared, by, expected):
    scores = cdr_scores(shared, EntityScores(by=by), "CDR_sample.test.DNER.PubTator")
    assert counts(scores["per_label"]["Disease"]) == expected


def semeval_answers(path):
    entities = [Entity("e", [Mention(0, 1)]), Entity("e", [Mention(2, 3)])]
    answers = {}
    for line in path.read_text().splitlines():
        if line.strip():
            number, answer = line.split()
            head, tail = (1, 0) if "(e2" in answer else (0, 1)
            relation = Relation(head, tail, answer.partition("(")[0])
            answers[number] = Record("a b", entities=entities, relations=[relation])
    return answers


@pytest.mark.parametrize(("case", "macro_f1"), [(1, 64.09), (2, 6.35), (3, 11.11), (5, 44.44)])
def test_semeval(shared, case, macro_f1):
    folder = shared / "scorers" / "semeval"
    proposed = semeval_answers(folder / f"proposed_answer{case}.txt")
    scores = RelationScores()
    for number, gold in semeval_answers(folder / f"answer_key{case}.txt").items():
        scores.add(gold, proposed.get(number, Record("a b")))
    macro = scores.to_json()["macro"]
    assert round(100 * macro["f"], 2) == macro_f1
    official = (folder / f"result_scores{case}.txt").read_text().rpartition("MACRO")[2]
    assert [f"{100 * macro[key]:.2f}" for key in "prf"] == re.findall(r"([\d.]+)%", official)[:3]
