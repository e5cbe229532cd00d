from spacy_relext.records import Entity, Mention, Record
from spacy_relext.scoring import EntityScores

TEXT = "Lithium caused renal and hepatic failure."
GOLD = [
    Entity("Chemical", [Mention(0, 7)], "Li"),
    Entity("Disease", [Mention(15, 40)], "R"),
    Entity("Disease", [Mention(15, 40)], "H"),
]


def counts(predicted, by="span", gold=GOLD, partial=()):
    scores = EntityScores(by=by)
    scores.add(Record(TEXT, entities=gold, partial=partial), Record(TEXT, entities=predicted))
    micro = scores.to_json()["micro"]
    return micro["tp"], micro["fp"], micro["fn"]


def test_a_composite_mention_is_one_span_and_two_ids():
    assert counts(GOLD[:2]) == (2, 0, 0)
    assert counts(GOLD[:2], by="id") == (2, 0, 1)


def test_type_and_offsets_must_be_exact():
    wrong = [Entity("Disease", [Mention(0, 7), Mention(25, 40)])]
    assert counts(wrong) == (0, 2, 2)


def test_partial_gold_judges_only_what_touches_it():
    predicted = [Entity("Disease", [Mention(8, 14), Mention(25, 40)])]
    assert counts(predicted, partial=("entities",)) == (0, 1, 2)
    assert counts(predicted, gold=None) == (0, 0, 0)
