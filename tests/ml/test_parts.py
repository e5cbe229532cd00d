"""Each part of the relation model, on a task that only it can solve, with it and without it."""

from typing import NamedTuple

import pytest
import spacy
import torch
from hypothesis import given
from hypothesis import strategies as st

from spacy_relext import calibrate, evaluate, read_records
from spacy_relext.ml.nn.between import range_maxima
from spacy_relext.ml.nn.feature_scorer import FeatureScorer
from spacy_relext.training.optimizer import make_adam

BARE = {"encoder": None, "entity_types": False, "structure": False, "order": 1, "pair_width": 0}
BLSTM = {"@architectures": "spacy-relext.BLSTMEncoder.v1", "width": 32, "input_width": 32}
PAIRS = {"pair_width": 32, "pair_attention": 0}
SO = "so so so so"


class Task(NamedTuple):
    """In a `related` text the first entity causes the second. In `other`, it causes any third."""

    related: list[str]
    unrelated: list[str]
    other: tuple[str, ...] = ()


VERB = Task([f"[a|C] {SO} caused {SO} [x|D]"], [f"[a|C] {SO} eased {SO} [x|D]"])
PLACE = Task([f"So {SO} [a|C] [x|D] {SO}. So. So."], [f"So. So. So {SO} [a|C] [x|D] {SO}."])
NAMES = Task(["[a|C] [x|D]", "[b|C] [y|D]"], ["[a|C] [y|D]", "[b|C] [x|D]"])
# The settings with the part, and without it.
NETWORK = {
    "second order": (VERB, {"order": 2, "alpha": 1.0}, {}),
    "encoder": (VERB, {"encoder": BLSTM}, {}),
    "between": (VERB, PAIRS | {"between": True}, PAIRS),
    "pair context": (VERB, PAIRS | {"order": 2, "alpha": 0.0}, PAIRS),
    "types": (
        Task(["[a|C] [x|D]", "[a|G] [y|D]"], ["[a|G] [x|D]", "[a|C] [y|D]"]),
        {"entity_types": True},
        {},
    ),
    "distance": (Task(["[a|C] [x|D] so"], ["[a|C] so [x|D]"]), {"structure": True}, {}),
    "place": (PLACE, {"structure": True}, {}),
    "pair network": (Task(["[a|C] [x|D]"], [f"[a|C] {SO} [x|D]"]), PAIRS, {}),
    "pair attention": (
        Task(["[a|C] [x|D] [y|D]"], ["[a|C] [x|D] [z|D]"]),
        PAIRS | {"pair_attention": 1},
        PAIRS,
    ),
}
# The method that weighs each kind of feature.
FEATURES = {
    "_between": VERB,
    "_around": Task(["then [a|C] [x|D]"], ["never [a|C] [x|D]"]),
    "_known": Task(["[a|C|1] [x|D]. So. So."], ["[a|C|2] [x|D]. So. So."]),
    "_structure": PLACE,
}


def records(kit, task):
    return [
        *(kit.record(text, (0, "causes", 1)) for text in task.related),
        *(kit.record(text) for text in task.unrelated),
        *(kit.record(text, (0, "causes", 2)) for text in task.other),
    ]


def solves(kit, task, *, network=None, features=None, feature_weight, test=None):
    nlp = kit.pipeline(network=BARE | (network or {}))
    model = dict(nlp.get_pipe_config("relation_extractor")["model"])
    model |= {"features": model["features"] | (features or {}), "feature_weight": feature_weight}
    model["tok2vec"] = model["tok2vec"] | {"word_dropout": 0.0}
    nlp.replace_pipe("relation_extractor", "relext", config={"model": model})
    kit.train(records(kit, task), nlp=nlp, steps=60, optimizer=make_adam(0.01, averaging=0.0))
    return all(
        kit.found(nlp, record) == [(r.head, r.label, r.tail) for r in record.relations]
        for record in records(kit, test or task)
    )


@pytest.mark.parametrize("part", NETWORK)
def test_a_part_of_the_network(kit, part):
    task, *settings = NETWORK[part]
    assert [solves(kit, task, network=each, feature_weight=0) for each in settings] == [True, False]


@pytest.mark.parametrize("part", FEATURES)
def test_a_kind_of_feature(kit, monkeypatch, part):
    assert solves(kit, FEATURES[part], feature_weight=1)
    whole = getattr(FeatureScorer, part)
    monkeypatch.setattr(FeatureScorer, part, lambda *arguments: 0 * whole(*arguments))
    assert not solves(kit, FEATURES[part], feature_weight=1)


@pytest.mark.parametrize(
    ("task", "other_scorer"), [(NAMES, 1), (VERB, 0)], ids=["first order", "features"]
)
def test_each_scorer_counts_in_the_prediction(kit, task, other_scorer):
    assert [solves(kit, task, feature_weight=w) for w in (0.5, other_scorer)] == [True, False]


def test_a_rival_takes_a_relation_away(kit):
    task = Task(["[a|C] [x|D|1] [y|D|2]. So."], [], ("[a|C] [x|D|1] [y|D|3]. So.",))
    solved = [solves(kit, task, features={"rivalry": on}, feature_weight=1) for on in (True, False)]
    assert solved == [True, False]


def test_the_hierarchy_carries_over_to_unseen_ids(kit, tmp_path):
    def task(*numbers):
        return Task(*([f"[a|C|{kind}{n}] [x|D]. So. So." for n in numbers] for kind in "AB"))

    rows = [f"{kind}{number}\t{kind}.{number}\n" for kind in "AB" for number in range(6)]
    (tmp_path / "tree.tsv").write_text("".join(rows))
    solved = [
        solves(
            kit,
            task(0, 1, 2, 3),
            features={"hierarchy": path, "id_scale": 0.0},
            feature_weight=1,
            test=task(4, 5),
        )
        for path in (str(tmp_path / "tree.tsv"), None)
    ]
    assert solved == [True, False]


@given(st.integers(1, 20).flatmap(lambda n: st.tuples(st.just(n), *[st.integers(0, n)] * 2)))
def test_range_maxima(case):
    length, start, end = case
    values = torch.randn(1, length, 3, generator=torch.Generator().manual_seed(length))
    expected = values[0, start:end].amax(0) if start < end else torch.zeros(3)
    assert range_maxima(values, torch.tensor([[start]]), torch.tensor([[end]]))[0, 0].equal(
        expected
    )


def test_the_default_model_holds_a_floor_on_real_abstracts(kit, shared):
    train, dev = (
        list(read_records(shared / f"corpora/cdr/CDR_{name}Set.PubTator.txt.gz"))
        for name in ("Training", "Development")
    )
    nlp = spacy.blank("en")
    nlp.add_pipe("relation_extractor")
    kit.train(train, nlp=nlp, steps=50, optimizer=make_adam(0.004, averaging=0.0))
    scores = evaluate(calibrate(nlp, dev[:100]), dev[100:300], given_entities=True).to_json()
    assert scores["relations"]["by_id"]["micro"]["f"] > 0.52 > scores["trivial_rule"]["f"]
