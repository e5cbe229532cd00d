"""BRAN, its ablations and the BLSTM, as the layers that a config names."""

import numpy
import pytest
import torch
from thinc.api import fix_random_seed

from spacy_relext.ml.layers.encoders import build_blstm_encoder, build_bran_encoder
from spacy_relext.ml.layers.torch_layer import shim_of

WIDTH = 8


def bran(**settings):
    return build_bran_encoder(WIDTH, **{"heads": 2, "filters": 16} | settings)


ENCODERS = {
    "bran": bran,
    "relative": lambda **settings: bran(positions="relative", **settings),
    "no-attention": lambda **settings: bran(attention=False, **settings),
    "cnn": lambda **settings: bran(attention=False, kernels=[3, 3], **settings),
    "blstm": lambda **settings: build_blstm_encoder(WIDTH, depth=2, **settings),
    "blstm-and-input": lambda **settings: build_blstm_encoder(WIDTH, keep_input=True, **settings),
}
every_encoder = pytest.mark.parametrize("build", ENCODERS.values(), ids=ENCODERS)


@pytest.fixture(autouse=True)
def seeded():
    fix_random_seed(0)


def documents(*lengths):
    return [numpy.random.randn(length, WIDTH).astype("float32") for length in lengths]


def assert_close(first, second):
    numpy.testing.assert_allclose(first, second, atol=2e-5)


def changed_rows(encoder, length, token):
    """The tokens whose output changes with one token's input."""
    [before] = documents(length)
    after = before.copy()
    after[token] = documents(1)[0]
    first, second = encoder.predict([before, after])
    return numpy.flatnonzero(abs(first - second).max(1) > 1e-5).tolist()


def test_a_bran_block_is_the_papers():
    encoder = bran(depth=1).initialize()
    module, [vectors] = shim_of(encoder).module, documents(7)
    [block] = module.blocks
    attention = torch.nn.MultiheadAttention(WIDTH, 2)
    attention.in_proj_weight, attention.in_proj_bias = block.attention.project.parameters()
    attention.out_proj = block.attention.merge
    first, second, third = block.convolutions
    assert [layer.kernel_size for layer in block.convolutions] == [(1,), (5,), (1,)]

    x = torch.from_numpy(vectors) + module.positions.weight[:7]
    x = block.attention_norm(x + attention(x, x, x)[0])
    x = block.norm(x + third(second(first(x.T).relu()).relu()).T)
    assert_close(encoder.predict([vectors])[0], x.detach())


def test_the_blstm_is_pytorchs():
    encoder = build_blstm_encoder(WIDTH).initialize()
    module, [vectors] = shim_of(encoder).module, documents(7)
    reference = torch.nn.LSTM(WIDTH, WIDTH // 2, bidirectional=True)
    leftward = {f"{k}_reverse": value for k, value in module.leftward[0].state_dict().items()}
    reference.load_state_dict(module.rightward[0].state_dict() | leftward)
    assert_close(encoder.predict([vectors])[0], reference(torch.from_numpy(vectors))[0].detach())


@every_encoder
def test_padding_changes_neither_vectors_nor_gradients(build):
    encoder, batch = build().initialize(), documents(3, 0, 12, 1)

    def vectors_and_gradients(inputs):
        outputs, backprop = encoder.begin_update(inputs)
        return zip(outputs, backprop([numpy.cos(3 * rows) for rows in outputs]), strict=True)

    for document, together in zip(batch, vectors_and_gradients(batch), strict=True):
        [alone] = vectors_and_gradients([document])
        assert together[0].shape == (len(document), encoder.get_dim("nO"))
        assert_close(together[0], alone[0])
        assert_close(together[1], alone[1])


@pytest.mark.parametrize(("name", "reach"), [("bran", 10), ("no-attention", 2), ("cnn", 2)])
def test_only_attention_sees_past_the_convolutions(name, reach):
    encoder = ENCODERS[name](depth=1).initialize()
    assert changed_rows(encoder, 21, 10) == list(range(10 - reach, 11 + reach))


@pytest.mark.parametrize(
    ("positions", "knows_place", "knows_order"),
    [("absolute", True, True), ("relative", False, True), ("none", False, False)],
)
def test_positions(positions, knows_place, knows_order):
    encoder, [vectors] = bran(positions=positions, kernels=[1]).initialize(), documents(6)
    repeated, forward, backward = encoder.predict([vectors[[0, 0]], vectors, vectors[::-1]])
    assert (abs(repeated[0] - repeated[1]).max() > 1e-5) == knows_place
    assert (abs(forward - backward[::-1]).max() > 1e-5) == knows_order


@every_encoder
def test_every_token_of_a_long_document_is_encoded_and_gets_a_gradient(build):
    encoder = build(window=32).initialize()
    [vectors], backprop = encoder.begin_update(documents(301))
    [gradient] = backprop([numpy.cos(3 * vectors)])
    assert len(numpy.unique(vectors, axis=0)) == len(gradient) == 301
    assert gradient.any(1).all()
    assert 300 - 32 < min(changed_rows(encoder, 301, 300)) < 300


def test_windows_leave_no_seams_within_their_margin():
    settings = {"attention": False, "positions": "none", "depth": 1}
    whole = bran(**settings).initialize()
    windowed = bran(window=32, **settings).initialize()
    shim_of(windowed).from_bytes(shim_of(whole).to_bytes())
    batch = documents(100, 33, 5)
    assert_close(*(numpy.concatenate(encoder.predict(batch)) for encoder in (whole, windowed)))


def test_a_width_that_the_heads_do_not_divide_is_refused():
    with pytest.raises(ValueError, match="multiple of the 3 heads"):
        bran(heads=3).initialize()
