import json
from dataclasses import replace

import pytest
import spacy
from spacy.language import Language

from spacy_relext.doc import storage
from spacy_relext.doc.predictions import store_predictions
from spacy_relext.formats import read_records, write_records
from spacy_relext.pipeline.evaluation import evaluate
from spacy_relext.records import Entity, Mention, Record, Relation
from spacy_relext.records.errors import RelextError
from spacy_relext.scoring import RelationScores
from spacy_relext.scoring.mistakes import Instead

SCORES = {"tremor": 0.9, "nausea": 0.7, "rash": 0.2}


class ScoreByDisease:
    """Links each chemical to each disease, with the score that SCORES gives the disease."""

    symmetric_labels = ()
    threshold = None

    def thresholds(self, given_entities):
        return {"CID": 0.5 if self.threshold is None else self.threshold}

    def __call__(self, doc):
        entities = storage.to_record(doc).entities or []
        names = [doc.text[e.mentions[0].start : e.mentions[0].end] for e in entities]
        relations = [
            Relation(head, tail, "CID", SCORES[name])
            for head, chemical in enumerate(entities)
            for tail, name in enumerate(names)
            if chemical.label == "Chemical" and SCORES.get(name, -1) >= self.thresholds(0)["CID"]
        ]
        store_predictions(doc, "rules", entities, relations)
        return doc


Language.factory("score_by_disease", func=lambda nlp, name: ScoreByDisease())


def pipeline(*, ner=True):
    nlp = spacy.blank("en")
    if ner:
        patterns = [{"label": "Disease", "pattern": name} for name in SCORES]
        chemical = {"label": "Chemical", "pattern": "LiCl3"}
        nlp.add_pipe("entity_ruler").add_patterns([chemical, *patterns])
    nlp.add_pipe("score_by_disease")
    return nlp


TEXT = "LiCl3 caused tremor, but no nausea. Then came rash and ataxia."
ENTITIES = [
    Entity(label, [Mention(TEXT.index(name), TEXT.index(name) + len(name))], name.upper())
    for label, names in {"Chemical": ["LiCl"], "Disease": [*SCORES, "ataxia"]}.items()
    for name in names
]
GOLD = Record(TEXT, "1", ENTITIES, [Relation(0, tail, "CID") for tail in (1, 3, 4)])


def counts(scores):
    return scores["tp"], scores["fp"], scores["fn"]


def test_on_bare_text_a_missed_entity_costs_its_relation():
    nlp = pipeline()
    evaluation = evaluate(nlp, iter([GOLD, Record("Nobody annotated this.")]))
    scores = evaluation.to_json()
    relations = scores["relations"]
    assert (scores["documents"], scores["unannotated_documents"]) == (1, 1)
    assert counts(relations["by_mention"]["within_sentence"]) == (1, 1, 0)
    assert counts(relations["by_mention"]["across_sentences"]) == (0, 0, 2)
    assert counts(relations["by_id"]["micro"]) == (0, 0, 3)
    assert relations["by_id"]["predictions_without_ids"] == 2
    assert counts(scores["entities"]["by_span"]["micro"]) == (3, 1, 2)
    assert scores["calibration"] == {"ece": pytest.approx((0.1 + 0.7 + 0.8) / 3), "candidates": 3}
    assert [(score, c.tp, c.fp, c.fn) for score, c in evaluation.curves["CID"].points()] == [
        (0.9, 1, 0, 2),
        (0.7, 1, 1, 2),
        (0.2, 2, 1, 1),
    ]
    assert evaluation.mistakes.confusion == {
        ("CID", "CID"): 1,
        (Instead.NOTHING, "CID"): 1,
        ("CID", Instead.NOTHING): 1,
        ("CID", Instead.NO_ENTITY): 1,
    }
    assert [mistake.score for mistake in evaluation.mistakes.misses] == [0.2]


def test_with_given_entities_both_scores_agree_and_entities_are_not_scored():
    scores = evaluate(pipeline(ner=False), [GOLD], given_entities=True).to_json()
    assert scores["relations"].pop("strict") is None
    assert [counts(each["micro"]) for each in scores["relations"].values()] == [(1, 1, 2)] * 2
    assert scores["entities"] == {"by_span": None, "by_id": None}


def test_a_users_threshold_applies_and_is_put_back_even_after_an_error():
    nlp = pipeline()
    nlp.get_pipe("score_by_disease").threshold = 0.2
    assert evaluate(nlp, [GOLD]).by_mention.micro.tp == 2
    with pytest.raises(RelextError, match=r"document 'x'.*none annotated"):
        evaluate(nlp, [Record("Text", "x", relations=[])], given_entities=True)
    assert nlp.get_pipe("score_by_disease").threshold == 0.2


@pytest.mark.parametrize(
    ("make", "records", "message"),
    [
        (pipeline, [], "no documents"),
        (pipeline, [replace(GOLD, relations=None)], "has relation annotation"),
        (pipeline, [Record("x" * 1_000_001, relations=[])], "number 1 has 1,000,001 characters"),
        (lambda: spacy.blank("en"), [GOLD], "no relation extractor"),
        (lambda: pipeline(ner=False), [GOLD], "--given-entities"),
    ],
)
def test_what_cannot_be_evaluated_says_why(make, records, message):
    with pytest.raises(RelextError, match=message):
        evaluate(make(), records)


def test_a_ner_that_finds_nothing_scores_zero():
    gold = replace(GOLD, text=TEXT.upper())
    assert counts(evaluate(pipeline(), [gold]).by_mention.micro.to_json()) == (0, 0, 3)


@pytest.mark.parametrize("given", [False, True])
def test_one_pass_at_threshold_zero_scores_what_users_get(trained_path, root, given):
    nlp = spacy.load(trained_path)
    records = list(read_records([root / "assets/demo/dev.jsonl"]))
    evaluation = evaluate(nlp, records, given_entities=given)
    expected = RelationScores()
    inputs = [storage.input_doc(nlp, record, given_entities=given) for record in records]
    for gold, doc in zip(records, nlp.pipe(inputs), strict=True):
        expected.add(gold, storage.to_record(doc))
    assert evaluation.by_mention.to_json() == expected.to_json()
    assert evaluation.calibration.count > expected.micro.tp + expected.micro.fp > 0


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluate")
    pipeline().to_disk(folder / "model")
    write_records([GOLD], folder / "gold.jsonl")
    return folder


def test_the_command_prints_and_writes_its_scores_and_can_be_repeated(spacy_cli, folder, tmp_path):
    command = ["relext", "evaluate", folder / "model", folder / "gold.jsonl"]
    command += ["--output", tmp_path / "metrics.json", "--report", tmp_path / "report.html"]
    printed = " ".join(spacy_cli(*command).output.split())
    assert "micro average 50.00 33.33 40.00 1 1 2" in printed
    assert "Relations by id Predictions left out for lack of ids: 2." in printed
    assert "Entities by exact span" in printed
    assert "(ECE): 0.533" in printed

    result = spacy_cli(*command, "--given-entities")
    assert result.exit_code == 0
    assert "Entities by" not in result.output
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    assert metrics["relations"]["by_id"]["micro"]["f"] == 0.4
    assert "entities given" in (tmp_path / "report.html").read_text()


def test_the_command_does_not_write_over_data(spacy_cli, folder):
    data = folder / "gold.jsonl"
    before = data.read_bytes()
    result = spacy_cli("relext", "evaluate", folder / "model", data, "--output", data)
    assert result.exit_code == 1
    assert "--overwrite" in result.output
    assert data.read_bytes() == before
