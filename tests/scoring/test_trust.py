"""The scores that say whether to trust a model."""

from dataclasses import replace

import pytest

from spacy_relext import Relation, evaluate
from spacy_relext.scoring import Evaluation

USUAL = {("Chemical", "Disease"): ("causes", 9), ("Disease", "Chemical"): ("needs", 1)}


def scores_of(pairs, **options):
    evaluation = Evaluation({"causes": 0.5}, **options)
    for gold, scored in pairs:
        evaluation.add(gold, scored)
    return evaluation.to_json()


def test_strict_asks_for_the_right_types(kit):
    gold = kit.record("[a|Chemical] gave [b|Disease]", (0, "causes", 1))
    mistyped = kit.record("[a|Gene] gave [b|Disease]", (0, "causes", 1))
    scores = scores_of([(gold, gold), (gold, mistyped)])["relations"]
    assert (scores["by_mention"]["micro"]["f"], scores["strict"]["micro"]["f"]) == (1.0, 0.5)


@pytest.mark.parametrize(("documents", "half_width"), [(100, 0.098), (2500, 0.0196)])
def test_the_interval_is_that_of_a_binomial(kit, documents, half_width):
    gold = kit.record("[a|Chemical] gave [b|Disease]", (0, "causes", 1))
    wrong = replace(gold, relations=[Relation(1, 0, "causes")])
    interval = scores_of([(gold, gold), (gold, wrong)] * (documents // 2))["f_interval"]
    assert interval == pytest.approx([0.5 - half_width, 0.5 + half_width], abs=half_width / 5)


@pytest.mark.parametrize(
    ("tails", "rule"),
    [
        ([1], "adjacent entities"),
        ([1, 2], "entities in one sentence"),
        ([1, 2, 3], "all candidates"),
    ],
)
def test_the_best_trivial_rule_is_named(kit, tails, rule):
    marked = "[a|Chemical] gave [b|Disease] and [c|Disease]. Then [d|Disease] came."
    gold = kit.record(marked, *[(0, "causes", tail) for tail in tails])
    scored = replace(gold, relations=[Relation(0, tail, "causes", 0.1) for tail in (1, 2, 3)])
    best = scores_of([(gold, scored)], usual_labels=USUAL)["trivial_rule"]
    assert (best["rule"], best["f"]) == (rule, 1.0)


def test_the_command_prints_all_three(spacy_cli, trained_path, root):
    output = spacy_cli("relext", "evaluate", trained_path, root / "assets/demo/dev.jsonl").output
    for words in ("exact span and type", "95% interval", "The best trivial rule"):
        assert words in output
    assert "does not beat" not in output


def test_a_model_that_loses_to_a_rule_is_shown_to(kit, demo_train):
    scores = evaluate(kit.train(demo_train, steps=0), demo_train, given_entities=True).to_json()
    assert scores["trivial_rule"]["f"] > max(scores["relations"]["by_mention"]["micro"]["f"], 0.3)
