import random
import re

import pytest
import spacy

from spacy_relext import Entity, Mention, Record, Relation, evaluate, read_records, write_records
from spacy_relext.inspection import inspect_data
from spacy_relext.training.corpus import make_example


def record(text, *relations):
    """Capitalised words are drugs, and words in capitals are signs. Equal words are one entity."""
    entities = {}
    for match in re.finditer(r"\b[A-Z]\w+", text):
        entity = Entity("Sign" if match[0].isupper() else "Drug", [])
        entities.setdefault(match[0], entity).mentions.append(Mention(*match.span()))
    index = list(entities).index
    links = [Relation(index(head), index(tail), label) for head, label, tail in relations]
    return Record(text, entities=list(entities.values()), relations=links)


def clean(count=25, verb="caused"):
    return [record(f"Drug{n} {verb} RASH.", (f"Drug{n}", "causes", "RASH")) for n in range(count)]


UNRELATED = record("Zinc but RASH.")


@pytest.fixture
def save(tmp_path):
    def write(records, name="data.jsonl"):
        write_records(records, tmp_path / name)
        return tmp_path / name

    return write


def test_counts_labels_type_pairs_and_distances(save):
    far = record("Iron was given. 2 days passed. RASH and PAIN came.", ("Iron", "eases", "PAIN"))
    unrelated = record("Zinc but RASH.", ("Zinc", "no_relation", "RASH"))
    train = inspect_data(save([*clean(3), far, unrelated])).train
    assert (train.documents, train.relations, train.negatives, train.candidates) == (5, 4, 1, 6)
    assert train.entities == {"Drug": 5, "Sign": 6}
    assert train.labels["causes"].type_pairs == {("Drug", "Sign"): 3}
    assert [train.labels[name].across_sentences for name in ("causes", "eases")] == [0, 1]
    assert train.sentence_distances == {0: 3, 2: 1}
    assert train.token_distances == {2: 3, 10: 1}


def test_clean_data_has_no_problems(save):
    inspection = inspect_data(save([*clean(), UNRELATED]), dev=save(clean(2, "gave"), "dev.jsonl"))
    assert inspection.problems == {}
    assert inspection.train.highest_recall == inspection.dev.highest_recall == 1


def with_entity(entity, *relations):
    base = record("Iron caused RASH.", ("Iron", "causes", "RASH"))
    return Record(base.text, None, [*base.entities, entity], [*base.relations, *relations])


CAUSES = ("Iron", "causes", "RASH")
FAULTS = {
    "unannotated": Record("Nobody looked at this."),
    "off_tokens": with_entity(Entity("Sign", [Mention(5, 8)])),
    "overlapping": with_entity(Entity("Sign", [Mention(5, 16)])),
    "no_mention": with_entity(Entity("Sign", [], "D1"), Relation(0, 2, "causes")),
    "self_relation": record("Iron alone.", ("Iron", "causes", "Iron")),
    "repeated_relation": record("Iron caused RASH.", CAUSES, CAUSES),
    "related_and_not": record("Iron caused RASH.", CAUSES, ("Iron", None, "RASH")),
    "both_directions": record("Iron, Zinc", ("Iron", "causes", "Zinc"), ("Zinc", "causes", "Iron")),
    "reversed": record("Iron caused RASH.", ("RASH", "causes", "Iron")),
    "repeated_text": record("Drug1  caused RASH.", ("Drug1", "causes", "RASH")),
    "conflicting_text": record("Drug1 caused RASH."),
    "rare_label": record("Iron eased RASH.", ("Iron", "eases", "RASH")),
}


@pytest.mark.parametrize("name", FAULTS)
def test_each_fault_is_found_alone(save, name):
    problems = inspect_data(save([*clean(59), UNRELATED, FAULTS[name]])).problems
    assert {key: problem.count for key, problem in problems.items()} == {name: 1}
    if name not in ("reversed", "rare_label"):
        assert "data.jsonl, line 61" in problems[name].examples[0]


def test_data_in_which_every_text_has_a_relation(save):
    assert list(inspect_data(save(clean())).problems) == ["always_related"]


def test_label_spelling_and_imbalance(save):
    labels = ["causes"] * 700 + ["Causes"] * 20
    records = [record(f"Iron {n} RASH.", ("Iron", name, "RASH")) for n, name in enumerate(labels)]
    problems = inspect_data(save(records)).problems
    assert problems["spelling"].examples == ["['Causes', 'causes']"]
    assert problems["imbalance"].examples == ["Causes: 20 against 700"]


def test_a_symmetric_label_may_point_both_ways(save):
    path = save([*clean(), UNRELATED, FAULTS["both_directions"], FAULTS["reversed"]])
    inspection = inspect_data(path, symmetric=["all"])
    assert list(inspection.problems) == ["repeated_relation"]
    assert inspection.train.relations == 27


def test_dev_data_is_checked_against_the_training_data(save):
    train = save([*clean(), FAULTS["rare_label"]])
    dev = [
        record("Drug1 caused  RASH.", ("Drug1", "causes", "RASH")),
        record("Iron and Zinc.", ("Iron", "causes", "Zinc")),
        record("Iron came. RASH came.", CAUSES),
    ]
    inspection = inspect_data(train, dev=save(dev, "dev.jsonl"))
    assert re.search(
        r"dev.jsonl, line 1 is .*line 2", inspection.problems["dev_overlap"].examples[0]
    )
    assert inspection.problems["not_in_dev"].examples == ["eases"]
    assert inspection.dev.losses == {"unseen": 1, "max_sentences": 1}


def long_record(seed):
    rng = random.Random(seed)
    text = " ".join(f"Drug{n} {'and so on ' * rng.randrange(9)}gave SIGN{n}." for n in range(40))
    pairs = {(n, min(n + int(rng.expovariate(0.2)), 39)) for n in range(40)}
    return record(text, *((f"Drug{drug}", "causes", f"SIGN{sign}") for drug, sign in pairs))


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({"window": 100}, "window"),
        ({"max_pairs": 30}, "window"),
        ({"max_sentences": 3}, "max_sentences"),
    ],
)
def test_highest_recall_is_what_a_model_reaches_on_long_documents(save, tmp_path, rule, cause):
    records = [long_record(seed) for seed in range(2)]
    nlp = spacy.blank("en")
    nlp.add_pipe("relext", config={"proposer": {"@misc": "spacy-relext.WindowProposer.v1", **rule}})
    nlp.config.to_disk(tmp_path / "config.cfg")
    nlp.initialize(lambda: [make_example(nlp, each, given_entities=True) for each in records])
    nlp.get_pipe("relext").threshold = 0.0
    reached = evaluate(nlp, records, given_entities=True).by_mention.micro

    train = inspect_data(save(records), config=tmp_path / "config.cfg").train
    assert train.losses == {cause: reached.fn}
    assert 0 < train.highest_recall == pytest.approx(reached.r)
    assert train.candidates == reached.tp + reached.fp


def test_the_default_window_costs_recall_in_a_long_document(save):
    text = f"Iron came. {'2 days passed. ' * 300}RASH came."
    inspection = inspect_data(save([*clean(3), record(text, CAUSES)]))
    assert inspection.train.highest_recall == 0.75


def test_command_prints_counts_recall_and_advice(spacy_cli, save):
    result = spacy_cli("relext", "debug", save([*clean(), FAULTS["no_mention"]]))
    assert result.exit_code == 0
    for expected in (
        "Read 26 documents",
        "Drug -> Sign: 27",
        "Highest recall that the candidates allow: 96.3% (26 of 27 relations)",
        "line 26: 'Iron' -causes-> D1",
        "Annotate a mention",
    ):
        assert expected in result.output


def test_a_long_label_keeps_its_figures_under_their_headings(spacy_cli, save):
    records, name = clean(), "is_a_known_or_suspected_adverse_effect_of"
    records[0].relations = [Relation(0, 1, name)]
    lines = spacy_cli("relext", "debug", save(records)).output.splitlines()
    header, *rows = (next(x for x in lines if x.startswith(s)) for s in ("label", "causes", name))
    assert [len(row) for row in rows] == [len(header)] * 2


@pytest.mark.parametrize(
    ("records", "options", "message"),
    [
        ([Record("Only text.")], [], "relation annotation"),
        ([], [], "no documents"),
        (clean(2), ["--symmetric", "binds"], "labels are causes"),
        (clean(2), ["--lang", "klingon"], "no tokenizer"),
        (clean(2), ["--config", "missing.cfg"], "missing.cfg"),
        (clean(2), ["--config", __file__], "test_debug.py"),
        (clean(2), ["--config", "any.cfg", "--lang", "de"], "leave out"),
    ],
)
def test_command_explains_bad_input(spacy_cli, save, records, options, message):
    result = spacy_cli("relext", "debug", save(records), *options)
    assert result.exit_code == 1
    assert message in result.output


def test_biored_loses_only_its_relations_of_an_entity_to_itself(shared):
    path = shared / "corpora/biored/Train.PubTator"
    train = inspect_data(path, symmetric=["all"]).train
    assert train.relations == sum(len(each.relations) for each in read_records(path)) == 4178
    assert train.losses == {"self_relation": 3}
