"""Context encoders: for the `encode` slot of `spacy.Tok2Vec.v2`, or a scorer's `encoder`."""

from collections.abc import Callable
from functools import partial
from typing import Any

from thinc.api import Model
from thinc.types import Floats2d
from torch import nn

from ..nn.batching import encode_in_windows
from ..nn.blstm import BlstmEncoder
from ..nn.bran import BranEncoder, Positions
from .torch_layer import gradient_of, join_rows, running, shim_of, split_rows, torch_layer

Encoder = Model[list[Floats2d], list[Floats2d]]


def build_bran_encoder(
    width: int,
    depth: int = 2,
    heads: int = 8,
    filters: int = 256,
    kernels: list[int] = [1, 5, 1],  # noqa: B006 (configs have no tuples)
    attention: bool = True,
    positions: Positions = "absolute",
    window: int = 800,
) -> Encoder:
    """The BRAN encoder. `attention = false` and `kernels = [3, 3]` make it a plain CNN."""
    make_module = partial(
        BranEncoder,
        width=width,
        depth=depth,
        heads=heads,
        filters=filters,
        kernels=kernels,
        attention=attention,
        positions=positions,
        max_length=window,
    )
    return _encoder("bran", make_module, width, width, window)


def build_blstm_encoder(
    width: int,
    input_width: int | None = None,
    depth: int = 1,
    keep_input: bool = False,
    window: int = 800,
) -> Encoder:
    """A BLSTM. With `keep_input` it gives its input after its states, and is that much wider."""
    input_width = input_width or width
    make_module = partial(
        BlstmEncoder, input_width=input_width, width=width, depth=depth, keep_input=keep_input
    )
    return _encoder("blstm", make_module, input_width, width + input_width * keep_input, window)


def module_maker(encoder: Encoder) -> Callable[[], nn.Module]:
    """Give what builds an encoder's module, for a layer that runs it inside its own."""
    if "window" not in encoder.attrs:
        raise ValueError(
            f"The encoder '{encoder.name}' cannot run inside this layer: use "
            "spacy-relext.BLSTMEncoder.v1 or spacy-relext.BRANEncoder.v1."
        )
    return shim_of(encoder).make_module


def _encoder(
    name: str, make_module: Callable[[], nn.Module], input_width: int, width: int, window: int
) -> Encoder:
    dims = {"nI": input_width, "nO": width}
    return torch_layer(name, make_module, _forward, init=_init, dims=dims, attrs={"window": window})


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    shim_of(model).build()


def _forward(
    model: Model, inputs: list[Floats2d], is_train: bool
) -> tuple[list[Floats2d], Callable]:
    lengths = [len(array) for array in inputs]
    if not any(lengths):
        return [model.ops.alloc2f(0, model.get_dim("nO")) for _ in inputs], lambda _: inputs
    rows = join_rows(model, inputs, requires_grad=is_train)
    with running(model, is_train) as encoder:
        encoded = encode_in_windows(encoder, rows, lengths, model.attrs["window"])

    def backprop(d_outputs: list[Floats2d]) -> list[Floats2d]:
        encoded.backward(join_rows(model, d_outputs))
        return split_rows(gradient_of(rows), lengths)

    return split_rows(encoded, lengths), backprop
