import random

import numpy
import pytest
import spacy
from spacy.tokens import Doc, Span
from thinc.api import fix_random_seed

from spacy_relext import RelextError, set_entities
from spacy_relext.ml.layers.torch_layer import shim_of
from spacy_relext.training.corpus import make_example
from spacy_relext.training.optimizer import make_adam

EMBED = {"@architectures": "spacy-relext.WordEmbed.v1", "width": 32, "rows": 2000}
LISTENER = {"@architectures": "spacy.Tok2VecListener.v1", "width": 32}
ENCODER = {"@architectures": "spacy-relext.BLSTMEncoder.v1", "input_width": 32, "width": 32}
DRUGS = ["lithium", "valproic acid", "aspirin"]
ILLS = ["tremor", "acute renal failure", "rash"]
TEXT = "We saw acute renal failure after lithium today."
FOUND = [("acute renal failure", "Disease"), ("lithium", "Chemical")]


def entities(doc):
    return [(span.text, span.label_) for span in doc.ents]


def pipeline(*, listening=False, **settings):
    fix_random_seed(0)
    nlp = spacy.blank("en")
    if listening:
        nlp.add_pipe("tok2vec", config={"model": EMBED})
    model = {"tok2vec": LISTENER if listening else EMBED, "encoder": ENCODER}
    nlp.add_pipe("relext_tagger", "ner", config={"model": model, **settings})
    return nlp


def examples_of(nlp, records):
    return [make_example(nlp, record, given_entities=False) for record in records]


def train(nlp, records, *, steps=30, initialize=True):
    examples = examples_of(nlp, records)
    if initialize:
        nlp.initialize(lambda: examples)
    optimizer = make_adam(0.02, averaging=0.0)
    for _ in range(steps):
        nlp.update(examples, sgd=optimizer)
    return nlp


@pytest.fixture(scope="module")
def records(kit):
    frames = ["We saw [{1}|Disease] after [{0}|Chemical] today.", "[{0}|Chemical] : [{1}|Disease]"]
    return [kit.record(f.format(drug, ill)) for f in frames for drug in DRUGS for ill in ILLS]


@pytest.fixture(scope="module")
def nlp(records):
    return train(pipeline(), records)


@pytest.fixture
def copy(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    return spacy.load(tmp_path)


def test_it_learns_and_scores(nlp, records):
    assert entities(nlp(TEXT)) == FOUND
    assert nlp.evaluate(examples_of(nlp, records))["ents_f"] == 1


def test_it_is_saved_with_the_pipeline(nlp, copy):
    assert entities(copy(TEXT)) == FOUND
    assert entities(pipeline().from_bytes(nlp.to_bytes())(TEXT)) == FOUND


def test_a_batch_gives_what_single_texts_give(nlp):
    texts = ["", TEXT, " ", "(", "rash (R)", f"{TEXT} " * 1000, "aspirin"]
    assert [entities(doc) for doc in nlp.pipe(texts)] == [entities(nlp(text)) for text in texts]


def test_no_mention_starts_or_ends_with_white_space(records):
    untrained = train(pipeline(), records, steps=0)
    shim_of(untrained.pipeline[-1][1].model).module.emit.bias.data.zero_()  # So that it guesses.
    words = random.Random(0).choices(["\n", "\t", "rash", "of", "acid"], k=300)
    spans = untrained(Doc(untrained.vocab, words)).ents
    assert spans
    assert not any(span[0].is_space or span[-1].is_space for span in spans)


def test_earlier_entities_stay_with_their_ids(nlp):
    doc = nlp.make_doc(TEXT)
    doc.set_ents([Span(doc, 2, 5, "Mine", kb_id="K1")], default="missing")
    assert entities(nlp(doc)) == [("acute renal failure", "Mine"), FOUND[1]]
    assert doc.ents[0].kb_id_ == "K1"


def test_it_adds_to_an_entity_ruler(copy):
    copy.add_pipe("entity_ruler", first=True).add_patterns([{"label": "Day", "pattern": "today"}])
    assert entities(copy(TEXT)) == [*FOUND, ("today", "Day")]


def test_given_entities_are_left_alone(nlp):
    doc = set_entities(nlp.make_doc(TEXT), [(0, 2, "Person")])
    assert entities(nlp(doc)) == [("We", "Person")]


def test_only_full_annotation_says_that_the_rest_is_no_entity(copy, kit):
    def loss(**fields):
        record = kit.record("We saw tremor after [lithium|Chemical] today.", **fields)
        return copy.get_pipe("ner").update(examples_of(copy, [record]))["ner"]

    assert loss(partial=("entities",)) < 0.1 < 1 < loss()
    assert loss(entities=None, relations=None) == 0


def test_partial_annotation_can_be_ignored(records, kit):
    nlp = train(pipeline(learn_from_partial=False), records, steps=0)
    weak = kit.record("A [rash|Other]", partial=("entities",))
    assert nlp.update(examples_of(nlp, [weak]))["ner"] == 0


def test_gold_with_other_tokens(copy, kit):
    [example] = examples_of(copy, [kit.record("[valproic acid|Chemical] : [rash|Disease]")])
    for words in (["valproic", "ac", "id", ":", "rash"], ["valproic", "acid:", "rash"]):
        example.predicted = Doc(copy.vocab, words)
        example = type(example)(example.predicted, example.reference)
        assert numpy.isfinite(copy.get_pipe("ner").update([example])["ner"])


def test_a_new_label_changes_nothing_until_it_is_trained(copy, kit, records):
    more = [*records, *[kit.record("We saw [mice|Species] today.")] * 4]
    with pytest.raises(RelextError, match="add_label"):
        train(copy, more, initialize=False)
    assert copy.get_pipe("ner").add_label("Species") == 1
    assert entities(copy(TEXT)) == FOUND
    train(copy, more, initialize=False)
    assert entities(copy("We saw mice today.")) == [("mice", "Species")]


def test_it_trains_a_shared_encoder_and_notices_its_absence(records, kit):
    nlp = train(pipeline(listening=True), records)
    assert entities(nlp(TEXT)) == FOUND
    unannotated = kit.record("Nothing.", entities=None, relations=None)
    assert nlp.update(examples_of(nlp, [unannotated]))["ner"] == 0
    with pytest.raises(RelextError, match="tok2vec"):
        nlp(TEXT, disable=["tok2vec"])


def test_a_table_of_names_finds_words_that_training_lacks(kit):
    draw = random.Random(0)
    words = ["".join(draw.choices("bcdfgklmnp", k=7)) for _ in range(440)]
    names, others = words[::2], words[1::2]
    nlp = pipeline()
    rows = [(name, name, "Chemical") for name in names]
    pairs = [draw.sample([f"[{a}|Chemical]", b], 2) for a, b in zip(names, others, strict=True)]
    examples = examples_of(nlp, [kit.record(" ".join(pair)) for pair in pairs])
    nlp.get_pipe("ner").initialize(lambda: examples[:200], names=rows)
    optimizer = make_adam(0.02, averaging=0.0)
    for start in range(0, 200, 8):
        nlp.update(examples[start : start + 8], sgd=optimizer)
    assert nlp.evaluate(examples[200:])["ents_f"] > 0.9


def test_training_without_entities_is_refused(kit):
    with pytest.raises(RelextError, match="nothing to learn"):
        train(pipeline(), [kit.record("Nothing.")])
