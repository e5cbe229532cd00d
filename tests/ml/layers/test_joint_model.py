import itertools

import numpy
import pytest
import spacy
import torch
from hypothesis import given
from hypothesis import strategies as st
from spacy.cli.train import train

from spacy_relext import Entity, Mention, Record, RelextError, add_extractor, input_doc, to_record
from spacy_relext.ml.layers.pair_batches import make_batch
from spacy_relext.ml.layers.torch_layer import shim_of
from spacy_relext.ml.nn.attention_classifier import bio_tags
from spacy_relext.training.corpus import make_example

SENTENCE = "The pneumonia was treated with vancomycin."


def joint(trainer, pretrained=None, **network):
    """The shipped config, made narrow."""
    config = trainer.config("joint_blstm", pretrained=pretrained)
    encoder, tagger, extractor = (part["model"] for part in config["components"].values())
    encoder["embed"]["then"]["width"] = encoder["embed"]["otherwise"]["width"] = 32
    encoder["embed"]["otherwise"]["rows"] = 0 if pretrained else 2000
    encoder["encode"] |= {"input_width": 32, "width": 32}
    tagger["tok2vec"]["width"] = extractor["tok2vec"]["width"] = 64
    extractor["network"] |= {"width": 32, **network}
    return config


def scores(doc):
    return {(*r.head.offsets, r.label, *r.tail.offsets): r.score for r in doc._.relations}


def run(nlp, record):
    return nlp(input_doc(nlp, record, given_entities=True))


@st.composite
def documents(draw):
    """Chemicals and diseases with several mentions each, which may overlap. Words are 3 long."""
    length = draw(st.integers(4, 20))
    words = draw(st.lists(st.sampled_from(["the", "was", "and"]), min_size=length, max_size=length))
    starts = draw(st.lists(st.integers(0, length - 2), min_size=2, max_size=7, unique=True))
    entities = [Entity(label, []) for label in ("Chemical", "Disease") * 2]
    for number, start in enumerate(starts):
        owner = number if number < 2 else draw(st.integers(0, 3))
        entities[owner].mentions.append(
            Mention(4 * start, 4 * start + draw(st.sampled_from([3, 7])))
        )
    return Record(" ".join(words), entities=[entity for entity in entities if entity.mentions])


@pytest.fixture(scope="module")
def trained(trainer):
    return trainer.train(trainer.start(joint(trainer)), 120)


@pytest.fixture(scope="module")
def eager(trained, tmp_path_factory):
    """The same, saved and loaded, and giving every candidate."""
    path = tmp_path_factory.mktemp("joint")
    trained.to_disk(path)
    return spacy.load(path, config={"components.relation_extractor.threshold": 0.0})


def test_finds_entities_and_then_their_relations(trainer, trained):
    (relation,) = trained(SENTENCE)._.relations
    assert (relation.head.text, relation.label) == ("vancomycin", "treats")
    assert (relation.evidence.tail.text, relation.evidence.bridge) == ("pneumonia", None)
    assert trainer.f_score(trained, given_entities=False) > 0.8


def test_saving_keeps_the_scores(trained, eager):
    assert scores(eager(SENTENCE)) == scores(trained(SENTENCE))


def test_an_empty_text_has_no_relations(trained):
    assert [len(doc._.relations) for doc in (trained(""), *trained.pipe(["", SENTENCE]))] == [
        0,
        0,
        1,
    ]


def test_listeners_read_the_states_and_then_the_embedding(trained):
    first, second = (trained(text).tensor[1] for text in ("severe cough", "no cough today"))
    assert abs(first[:32] - second[:32]).max() > 0.01
    numpy.testing.assert_allclose(first[32:], second[32:], atol=1e-5)


@pytest.mark.parametrize("silent", ["ner", "relation_extractor"])
def test_each_loss_reaches_the_shared_blstm_and_embeddings(trainer, silent):
    config = joint(trainer)
    config["nlp"]["pipeline"].remove(silent)
    del config["components"][silent]
    nlp = trainer.start(config)
    nlp.update([make_example(nlp, record) for record in trainer.records[:8]], sgd=False)
    layers = {node.name: node for node in nlp.get_pipe("tok2vec").model.walk()}
    for name in ("word_embed", "blstm"):
        assert all(part.grad.any() for part in shim_of(layers[name]).module.parameters())


def test_pairs_of_one_sentence_get_their_own_answers(trainer, trained):
    """The tags are the same for all of them, so the pooling has to tell them apart."""
    crowded = [r for r in trainer.records if len(r.entities) > 2 and len(r.relations) == 1]
    found = [to_record(run(trained, record)).relations for record in crowded]
    right = [
        [(r.head, r.tail) for r in relations] == [(r.head, r.tail) for r in record.relations]
        for record, relations in zip(crowded, found, strict=True)
    ]
    assert len(right) >= 10
    assert numpy.mean(right) > 0.7


@given(record=documents())
def test_the_evidence_is_a_pairs_nearest_mentions(eager, record):
    def gap(one, other):
        return max(other.start - one.end, one.start - other.end, 0)

    relations = run(eager, record)._.relations
    assert relations
    for relation in relations:
        head, tail = relation.evidence.head, relation.evidence.tail
        pairs = list(itertools.product(relation.head.mentions, relation.tail.mentions))
        assert gap(head, tail) == min(gap(*pair) for pair in pairs)


@given(record=documents(), other=documents())
def test_scores_depend_on_neither_the_batch_nor_the_order_of_entities(eager, record, other):
    reordered = Record(record.text, entities=record.entities[::-1])
    _, doc = eager.pipe(input_doc(eager, each, given_entities=True) for each in (other, reordered))
    assert scores(doc) == pytest.approx(scores(run(eager, record)), abs=1e-4)


@given(record=documents())
def test_tags_are_the_mentions_bio_tags(trained, record):
    extractor, doc = trained.get_pipe("relation_extractor"), trained.make_doc(record.text)
    expected = numpy.zeros((len(doc), 5))
    for entity in record.entities:
        begin = 1 + 2 * extractor.entity_types.index(entity.label)
        for mention in entity.mentions:
            span = doc.char_span(mention.start, mention.end)
            expected[span.start, begin] = expected[span.start + 1 : span.end, begin + 1] = 1
    expected[:, 0] = ~expected.any(1)
    windows = extractor.propose(doc, record.entities)
    tags = bio_tags(make_batch(windows, [0], torch.device("cpu")), 2)
    assert tags[0].tolist() == expected.tolist()


def test_new_types_and_labels_keep_what_was_learned(trainer):
    nlp = trainer.train(trainer.start(joint(trainer)), 3)
    extractor = nlp.get_pipe("relation_extractor")
    extractor.threshold = 0.0
    before = scores(run(nlp, trainer.records[0]))
    record = trainer.records[0]
    entities = [Entity("Gene", entity.mentions) for entity in record.entities]
    extractor.extend([make_example(nlp, Record(record.text, None, entities, record.relations))])
    assert "Gene" in extractor.entity_types
    assert before and scores(run(nlp, record)) == pytest.approx(before, abs=1e-5)


@pytest.mark.parametrize("network", [{"heads": 0}, {"depth": 0}], ids=str)
def test_learns_with_a_part_left_out(trainer, network):
    assert trainer.f_score(trainer.train(trainer.start(joint(trainer, **network)), 70)) > 0.7


def test_the_blstm_learns_under_second_order_scoring(trainer):
    config = joint(trainer)
    config["components"]["relation_extractor"]["model"]["network"] = {
        "@architectures": "spacy-relext.SecondOrderScorer.v1",
        "encoder": None,
        "width": 16,
    }
    nlp = trainer.train(trainer.start(config), 80)
    assert trainer.f_score(nlp) > 0.7
    assert run(nlp, trainer.records[0])._.relations[0].evidence.bridge is not None


@pytest.mark.parametrize(
    ("network", "message"),
    [({"heads": 5}, "multiple of the 5 heads"), ({"depth": -1}, "of 0 or more")],
)
def test_impossible_sizes_are_refused(trainer, network, message):
    with pytest.raises(ValueError, match=message):
        trainer.start(joint(trainer, **network))


def test_without_vectors_words_come_from_an_encoders_embeddings(trainer, tiny_encoder):
    nlp = trainer.start(joint(trainer, pretrained=tiny_encoder))
    (embed,) = [node for node in nlp.get_pipe("tok2vec").model.walk() if node.name == "word_embed"]
    assert shim_of(embed).module.pieces.any()


def test_static_vectors_replace_the_encoders(root, trainer, spacy_cli, tmp_path):
    glove, data = tmp_path / "glove.txt", str(root / "assets/demo/dev.jsonl")
    glove.write_text("the 1 0\ntreated 0 1\nwith 1 1\n")
    spacy_cli("init", "vectors", "en", glove, tmp_path / "vectors", "--attr", "LOWER")
    paths = {"train": data, "dev": data, "vectors": str(tmp_path / "vectors")}
    # An encoder that cannot be read shows that none is asked for.
    overrides = {f"paths.{key}": value for key, value in (paths | {"pretrained": data}).items()}
    train(
        root / "configs/joint_blstm.cfg", tmp_path, overrides=overrides | {"training.max_steps": 2}
    )
    nlp = spacy.load(
        tmp_path / "model-last", config={"components.relation_extractor.threshold": 0.0}
    )
    record = trainer.records[0]
    before = scores(run(nlp, record))

    other = spacy.blank("en")
    add_extractor(other, nlp)
    assert before and scores(run(other, record)) == pytest.approx(before, abs=1e-5)

    nlp.vocab.vectors.data[:] *= -1
    assert scores(run(nlp, record)) != pytest.approx(before, abs=1e-4)
    nlp.vocab.vectors = spacy.blank("en").vocab.vectors
    with pytest.raises(RelextError, match="trained with static vectors"):
        run(nlp, record)
