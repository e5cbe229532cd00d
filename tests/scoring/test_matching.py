from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_relext.records import Entity, Mention, Record, Relation
from spacy_relext.scoring import RelationScores, calibration_error, match_relations

TEXT = "Lithium caused renal and hepatic failure. Later, LiCl3 caused tremor."


def entity(*words, id=None):
    mentions = [Mention(TEXT.index(word), TEXT.index(word) + len(word)) for word in words]
    return Entity("Thing", mentions, id)


def record(entities, *relations, **fields):
    return Record(TEXT, entities=entities, relations=[Relation(*r) for r in relations], **fields)


def kinds(gold, predicted, **options):
    return [outcome.kind for outcome in match_relations(gold, predicted, **options)]


PAIR = [entity("Lithium", id="Li"), entity("tremor", id="T")]
COMPOSITE = [
    entity("Lithium", id="Li"),
    entity("renal and hepatic failure", id="R"),
    entity("renal and hepatic failure", id="H"),
]


def test_gold_relations_count_when_entities_were_not_found_or_have_no_mention():
    gold = record([*PAIR, entity(id="X")], (0, 1, "CID"), (0, 2, "CID"))
    outcomes = match_relations(gold, Record(TEXT))
    assert [(o.kind, o.score, o.distance) for o in outcomes] == [
        ("miss", None, 1),
        ("miss", None, None),
    ]


def test_direction_and_label_must_be_right():
    gold = record(PAIR, (0, 1, "CID"))
    assert kinds(gold, record(PAIR, (0, 1, "CID"))) == ["hit"]
    assert kinds(gold, record(PAIR, (1, 0, "CID"))) == ["false_alarm", "miss"]
    assert kinds(gold, record(PAIR, (0, 1, "treats"))) == ["false_alarm", "miss"]


@pytest.mark.parametrize("by", ["mention", "id"])
def test_a_symmetric_pair_counts_once_whoever_marks_it(by):
    both = [(0, 1, "binds"), (1, 0, "binds")]
    marked = record(PAIR, (1, 0, "binds", None, True))
    assert kinds(record(PAIR, *both), marked, by=by) == ["hit"]
    assert kinds(marked, record(PAIR, *both), by=by) == ["hit"]
    assert kinds(record(PAIR, both[0]), record(PAIR, both[1]), by=by, symmetric={"binds"}) == [
        "hit"
    ]


def test_negative_labels_are_not_relations():
    assert kinds(record(PAIR, (0, 1, "Other")), record(PAIR, (0, 1, None))) == []


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_hit_goes_to_the_gold_entity_that_shares_most_mentions_or_else_the_id(order):
    # "LiCl3" stands for both drugs, as the name of a regimen does.
    drugs = [entity("Lithium", "LiCl3", id="A"), entity("Later", "LiCl3", id="B")]
    gold = record([*(drugs[i] for i in order), entity("tremor")], (0, 2, "CID"), (1, 2, "CID"))
    for drug in (entity("Later", "LiCl3"), entity("LiCl3", id="MESH:B")):
        outcomes = match_relations(gold, record([drug, entity("tremor")], (0, 1, "CID")))
        heads = [(o.kind, gold.entities[o.gold.head].id) for o in outcomes]
        assert heads == [("hit", "B"), ("miss", "A")]


def test_the_highest_score_takes_the_credit():
    gold = record([entity("Lithium", "LiCl3"), entity("tremor")], (0, 1, "CID"))
    split = [entity("Lithium"), entity("LiCl3"), entity("tremor")]
    outcomes = match_relations(gold, record(split, (0, 2, "CID", 0.4), (1, 2, "CID", 0.9)))
    assert [(o.kind, o.score, o.distance) for o in outcomes] == [
        ("hit", 0.9, 0),
        ("false_alarm", 0.4, 1),
    ]


def test_lumping_entities_together_earns_one_hit():
    gold = record([*PAIR, entity("failure")], (0, 1, "CID"), (0, 2, "CID"))
    lumped = record([entity("Lithium"), entity("tremor", "failure")], (0, 1, "CID", 0.9))
    assert kinds(gold, lumped) == ["hit", "miss"]


def test_a_prediction_with_a_choice_makes_way():
    gold = record([*PAIR, entity("failure")], (0, 1, "CID"), (0, 2, "CID"))
    entities = [entity("Lithium"), entity("tremor", "failure"), entity("tremor")]
    assert kinds(gold, record(entities, (0, 1, "CID", 0.9), (0, 2, "CID", 0.5))) == ["hit", "hit"]


def test_given_entities_that_share_a_mention_stay_distinct():
    gold, predicted = record(COMPOSITE, (0, 1, "CID")), record(COMPOSITE, (0, 2, "CID"))
    assert kinds(gold, predicted) == kinds(gold, predicted, by="id") == ["false_alarm", "miss"]


def test_a_found_composite_mention_matches_either_entity():
    found = record([entity("Lithium"), entity("renal and hepatic failure")], (0, 1, "CID"))
    assert kinds(record(COMPOSITE, (0, 2, "CID")), found) == ["hit"]


def test_a_mention_inside_a_token_matches_that_token_and_no_more():
    tokens = [(m.start, m.end) for m in entity("Later", ",", "LiCl3", "tremor").mentions]
    gold = record([entity("LiCl"), entity("tremor")], (0, 1, "CID"))
    for found, expected in (("LiCl3", "hit"), (", LiCl3", "false_alarm")):
        predicted = record([entity(found), entity("tremor")], (0, 1, "CID"))
        assert kinds(gold, predicted, tokens=tokens)[0] == expected


def test_partial_gold_judges_only_the_pairs_that_it_lists():
    gold = record(COMPOSITE, (0, 1, None), partial=("relations",))
    assert kinds(gold, record(COMPOSITE, (0, 2, "CID"))) == []
    assert kinds(gold, record(COMPOSITE, (1, 0, "CID"))) == ["false_alarm"]


def test_gold_without_annotation_gives_nothing():
    assert kinds(Record(TEXT, entities=PAIR), record(PAIR, (0, 1, "CID"))) == []


def test_by_id_ignores_offsets_and_counts_predictions_without_ids_apart():
    entities = [entity("LiCl3", id="Li"), entity(id="T"), entity("failure")]
    scores = RelationScores(by="id")
    scores.add(record(PAIR, (0, 1, "CID")), record(entities, (0, 1, "CID"), (0, 2, "CID")))
    result = scores.to_json()
    assert result["micro"] == {"p": 1.0, "r": 1.0, "f": 1.0, "tp": 1, "fp": 0, "fn": 0}
    assert result["across_sentences"]["tp"] == 1
    assert result["predictions_without_ids"] == 1


def test_scores_are_defined_when_empty():
    result = RelationScores().to_json()
    assert result["micro"]["f"] == result["macro"]["f"] == result["within_sentence"]["p"] == 0
    assert calibration_error([]) == 0


def test_calibration_error_weighs_each_bin_by_its_predictions():
    predicted = record(COMPOSITE, (0, 1, "CID", 1.0), (0, 2, "CID", 0.9), (1, 2, "CID", 0.3))
    outcomes = match_relations(record(COMPOSITE, (0, 1, "CID"), (2, 0, "CID")), predicted)
    assert calibration_error(outcomes) == pytest.approx(2 / 3 * 0.45 + 1 / 3 * 0.3)


words = st.lists(st.sampled_from(["Lithium", "renal", "failure", "tremor"]), max_size=2)
index = st.integers(0, 3)
records = st.builds(
    lambda entities, relations: record([entity(*names) for names in entities], *relations),
    st.lists(words, min_size=4, max_size=4),
    st.lists(st.tuples(index, index, st.sampled_from("ab"), st.floats(0, 1)), max_size=12),
)


@given(records, records, st.floats(0, 1))
def test_outcomes_at_a_low_threshold_hold_for_every_higher_one(gold, predicted, threshold):
    kept = replace(predicted, relations=[r for r in predicted.relations if r.score >= threshold])
    low, high = (match_relations(gold, p, symmetric={"b"}) for p in (predicted, kept))
    assert [(o.kind, o.predicted) for o in high if o.predicted] == [
        (o.kind, o.predicted) for o in low if o.predicted and o.score >= threshold
    ]
    facts = {
        (r.label, *(sorted if r.label == "b" else list)((r.head, r.tail))) for r in gold.relations
    }
    assert sum(o.gold is not None for o in low) == len(facts)
