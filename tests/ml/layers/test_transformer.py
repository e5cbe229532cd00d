import json
import pickle
import shutil

import numpy
import pytest
import spacy
import torch
from hypothesis import given
from hypothesis import strategies as st
from spacy.cli.train import train
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Adam, Model

from spacy_relext import Record, RelextError, add_extractor, input_doc, read_records, to_record
from spacy_relext.ml.layers.pieces import PieceWindows
from spacy_relext.ml.layers.torch_layer import shim_of
from spacy_relext.training.optimizer import make_adam

pytest.importorskip("spacy_transformers")

SENTENCE = "The pneumonia was treated with vancomycin."


def sor_trf(trainer, encoder):
    config = trainer.config("sor_trf", pretrained=encoder, names=None)
    # Under a tiny encoder, the feature scorer would hide whether that learns.
    config["components"]["relation_extractor"]["model"]["features"] = None
    return config


def weights(nlp, name="transformer"):
    shims = [shim for node in nlp.get_pipe(name).model.walk() for shim in node.shims]
    return {key: value.clone() for key, value in shims[0].module.named_parameters()}


def largest_change(before, after):
    return max((after[key] - before[key]).abs().max().item() for key in before)


def scores(doc):
    return {(r.head.text, r.label, r.tail.text): r.score for r in doc._.relations}


@pytest.fixture(scope="module")
def trained(trainer, tiny_encoder):
    return trainer.train(trainer.start(sor_trf(trainer, tiny_encoder)), 120)


@pytest.fixture(scope="module")
def tok2vec(tiny_encoder):
    make = registry.architectures.get("spacy-relext.Tok2VecTransformer.v1")
    return make(str(tiny_encoder), window=32).initialize(X=[spacy.blank("en")("a")])


def test_finds_entities_and_relations_in_raw_text(trainer, trained):
    assert trainer.f_score(trained, given_entities=False) > 0.7
    assert list(scores(trained(SENTENCE))) == [("vancomycin", "treats", "pneumonia")]


def test_has_the_scorers_of_the_recommended_config(trainer):
    models = [
        trainer.config(name)["components"]["relation_extractor"]["model"] | {"tok2vec": None}
        for name in ("sor", "sor_trf")
    ]
    assert models[0] == models[1]


@pytest.mark.parametrize("name", ["sor_trf", "semeval_trf"])
def test_a_trained_config_loads_without_the_encoders_folder(name, root, tiny_encoder, tmp_path):
    encoder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    data = str(root / "assets/demo/dev.jsonl")
    overrides = {"paths.train": data, "paths.dev": data, "paths.pretrained": str(encoder)}
    overrides |= {"paths.names": None, "paths.hierarchy": None, "training.max_steps": 1}
    train(root / f"configs/{name}.cfg", tmp_path, overrides=overrides)
    shutil.rmtree(encoder)
    nlp = spacy.load(
        tmp_path / "model-last", config={"components.relation_extractor.threshold": 0.0}
    )
    record = next(iter(read_records(data)))
    assert nlp(input_doc(nlp, record, given_entities=True))._.relations


def test_saving_keeps_the_scores(trained, tmp_path):
    trained.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert scores(loaded(SENTENCE)) == scores(trained(SENTENCE))
    # As worker processes receive it.
    assert scores(pickle.loads(pickle.dumps(loaded))(SENTENCE)) == scores(trained(SENTENCE))


def test_another_pipeline_can_take_the_extractor_with_its_encoder(trained):
    nlp = spacy.blank("en")
    add_extractor(nlp, trained)
    doc = nlp(input_doc(nlp, to_record(trained(SENTENCE)), given_entities=True))
    assert scores(doc) == pytest.approx(scores(trained(SENTENCE)), abs=1e-4)


@pytest.mark.parametrize("text", ["", " ", "\n\n", "\u200b", "[SEP] [PAD]", "x" * 500])
def test_odd_texts_run_alone_and_leave_their_batch_alone(trained, text):
    assert not trained(text)._.relations
    _, doc, _ = trained.pipe([text, SENTENCE, text])
    assert scores(doc) == pytest.approx(scores(trained(SENTENCE)), abs=1e-4)


def test_trains_on_a_batch_with_an_empty_document(trainer, tiny_encoder):
    nlp = trainer.start(sor_trf(trainer, tiny_encoder))
    before = weights(nlp)
    trainer.train(nlp, 2, records=[Record("", entities=[], relations=[]), *trainer.records[:2]])
    assert largest_change(before, weights(nlp)) > 0


def test_every_token_of_a_long_document_has_its_own_vector(tok2vec):
    vocab, words = spacy.blank("en").vocab, ["the", "qzx", "cough"] * 40
    # Each has as many pieces as the word that it replaces, so no other token moves.
    others = ["asthma", "xqz", "asthma"] * 40
    docs = [Doc(vocab, [*words[:i], other, *words[i + 1 :]]) for i, other in enumerate(others)]
    original, *changed = tok2vec.predict([Doc(vocab, words), *docs])
    assert [abs(each - original).sum(1).argmax() for each in changed] == list(range(len(words)))


def test_a_short_document_gets_the_encoders_own_vectors(tok2vec, tiny_encoder):
    from transformers import AutoModel, AutoTokenizer

    text = "the qzx cough"
    pieces = AutoTokenizer.from_pretrained(tiny_encoder)(text, return_tensors="pt")
    states = AutoModel.from_pretrained(tiny_encoder)(**pieces)[0][0].detach()
    expected = torch.stack([states[1], states[2:5].mean(0), states[5]])
    numpy.testing.assert_allclose(
        tok2vec.predict([spacy.blank("en")(text)])[0], expected, atol=1e-5
    )


@pytest.fixture(scope="module")
def letters(tiny_encoder):
    """Cuts made-up words into single letters."""
    return PieceWindows((tiny_encoder / "tokenizer.json").read_text(), 16, 0), spacy.blank("en")


@given(texts=st.lists(st.text("qzx7 ,\n", min_size=1, max_size=90), min_size=1, max_size=3))
def test_windows_fit_and_each_token_finds_its_pieces(letters, texts):
    cut, nlp = letters
    docs = [nlp(text) for text in texts]
    batch = cut(docs)
    assert max(batch.lengths) <= 16
    found = numpy.split(batch.pieces.flatten()[batch.places], batch.piece_counts.cumsum()[:-1])
    for token, pieces in zip((token for doc in docs for token in doc), found, strict=True):
        spelled = "".join(cut.tokenizer.id_to_token(piece).lstrip("#") for piece in pieces)
        assert spelled == ("[CLS]" if token.is_space else token.text)


def test_the_encoder_has_its_own_learning_rate(trainer, tiny_encoder):
    nlp = trainer.start(sor_trf(trainer, tiny_encoder))
    before = {name: weights(nlp, name) for name in ("transformer", "relation_extractor")}
    optimizer = make_adam(0.01, pretrained_scale=0.1, weight_decay=0.0)
    trainer.train(nlp, 1, optimizer=optimizer)
    nlp.get_pipe("transformer").finish_update(optimizer)
    # Adam's first step moves a weight by the rate.
    changes = [largest_change(old, weights(nlp, name)) for name, old in before.items()]
    assert changes == pytest.approx([0.001, 0.01], rel=0.01)


def test_trains_with_thincs_own_optimizer(trainer, tiny_encoder):
    nlp = trainer.start(sor_trf(trainer, tiny_encoder))
    before = weights(nlp)
    trainer.train(nlp, 2, optimizer=Adam(0.001))
    assert largest_change(before, weights(nlp)) > 0


@pytest.mark.parametrize(
    ("setting", "fast", "expected"),
    [
        ("training", True, [True, False]),
        ("always", True, [True, True]),
        ("never", True, [False, False]),
        ("always", False, [False, False]),
    ],
)
def test_bfloat16_is_used_as_asked_where_it_is_fast(
    setting, fast, expected, tiny_encoder, monkeypatch
):
    monkeypatch.setattr("spacy_relext.ml.nn.transformer.has_fast_bfloat16", lambda _: fast)
    make = registry.architectures.get("spacy-relext.TransformerModel.v1")
    model, used = make(str(tiny_encoder), bfloat16=setting).initialize(), []
    layer = shim_of(model).module.encoder.encoder.layer[0].intermediate
    layer.register_forward_hook(lambda *args: used.append(args[-1].dtype == torch.bfloat16))
    outputs = [model([spacy.blank("en")(SENTENCE)], is_train)[0] for is_train in (True, False)]
    assert used == expected
    assert {output.tensors[0].dtype for output in outputs} == {torch.float32}


def test_the_stock_transformer_model_works_too(trainer, tiny_encoder):
    config = sor_trf(trainer, tiny_encoder)
    spans = {"@span_getters": "spacy-transformers.strided_spans.v1", "window": 16, "stride": 16}
    config["components"]["transformer"]["model"] = {
        "@architectures": "spacy-transformers.TransformerModel.v3",
        "name": str(tiny_encoder),
        "get_spans": spans,
    }
    assert trainer.f_score(trainer.train(trainer.start(config), 40)) > 0.5


def test_a_missing_encoder_is_named(trainer, tmp_path):
    with pytest.raises(RelextError, match=f"Cannot read the encoder '{tmp_path}'"):
        trainer.start(sor_trf(trainer, tmp_path))


def test_code_that_an_encoder_names_is_not_run(tiny_encoder, tmp_path):
    folder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = json.loads((folder / "config.json").read_text())
    config |= {"auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}
    (folder / "config.json").write_text(json.dumps(config))
    make = registry.architectures.get("spacy-relext.TransformerModel.v1")
    make(str(folder)).from_bytes(make(str(folder)).initialize().to_bytes())
    assert not (tmp_path / "ran").exists()


def test_the_attention_classifier_learns_on_a_transformer(trainer, tiny_encoder):
    config = trainer.config("semeval_trf", pretrained=tiny_encoder)
    config["components"]["relation_extractor"]["model"]["network"] |= {"width": 32, "heads": 4}
    assert trainer.f_score(trainer.train(trainer.start(config), 120)) > 0.8


def test_markers_show_each_mention_and_pass_the_gradient_back(trainer, tiny_encoder):
    seen = {}

    def positions(model, docs, is_train):
        seen["texts"] = [doc.text for doc in docs]
        rows = [numpy.arange(len(doc), dtype="f")[:, None] for doc in docs]
        return rows, lambda gradients: seen.update(gradients=gradients)

    nlp = trainer.start(trainer.config("semeval_trf", pretrained=tiny_encoder))
    record = trainer.records[0]
    doc = nlp.make_doc(record.text)
    windows = nlp.get_pipe("relation_extractor").propose(doc, record.entities)
    markers = registry.architectures.get("spacy-relext.MentionMarkers.v1")(Model("", positions))
    (vectors, _), backprop = markers(([doc, nlp.make_doc("No pair.")], windows), True)
    assert seen["texts"] == ["The [ pneumonia ] was treated with [ vancomycin ].", "No pair."]
    assert vectors[:, 0].tolist() == [0, 1.5, 4, 5, 6, 7.5, 10]
    backprop([numpy.ones((7, 1), "f"), numpy.ones((3, 1), "f")])
    assert seen["gradients"][0][:, 0].tolist() == [1, 0.5, 0.5, 0, 1, 1, 1, 0.5, 0.5, 0, 1]


def test_markers_refuse_a_listener():
    listener = registry.architectures.get("spacy.Tok2VecListener.v1")(8)
    with pytest.raises(ValueError, match="cannot wrap a listener"):
        registry.architectures.get("spacy-relext.MentionMarkers.v1")(listener)
