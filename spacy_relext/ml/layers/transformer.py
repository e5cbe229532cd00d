"""`spacy-relext.Tok2VecTransformer.v2`: a fine-tuned Hugging Face encoder as a `tok2vec`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from spacy.tokens import Doc
from thinc.api import Model, Optimizer
from thinc.types import Floats2d
from torch import Tensor

from ...records.errors import RelextError
from ..nn.batching import take_rows
from ..nn.transformer import Bfloat16, PretrainedEncoder
from .hub import read_encoder, read_encoder_config
from .pieces import PieceBatch, PieceWindows
from .threads import with_few_threads
from .torch_layer import TorchShim, join_rows, shim_of, split_rows


def build_tok2vec_transformer(
    name: str,
    width: int | None = None,
    layers: int | None = None,
    frozen_layers: int = 0,
    window: int = 512,
    dropout: float = 0.1,
    bfloat16: Bfloat16 = "training",
) -> Model[list[Doc], list[Floats2d]]:
    """Fine-tune the encoder `name`, or its lowest `layers`. A token is the mean of its pieces.

    `width` is the encoder's, for listeners to refer to. A window has at most `window` pieces.
    `bfloat16` says when to compute in that type, on hardware where it is faster.
    """
    return transformer_layer(
        partial(_forward, dropout),
        name,
        width=width,
        layers=layers,
        window=window,
        bfloat16=bfloat16,
        frozen_layers=frozen_layers,
    )


def transformer_layer(
    forward: Callable[..., Any],
    name: str,
    *,
    window: int,
    width: int | None = None,
    layers: int | None = None,
    **options: Any,
) -> Model:
    if window < 16:
        raise ValueError(f"A transformer's `window` must be at least 16 pieces, not {window}.")
    return Model(
        "transformer",
        partial(with_few_threads, forward, large=True),
        init=partial(_init, name, layers),
        dims={"nO": width},
        shims=[_PretrainedShim(partial(_Encoder, window=window, **options))],
    )


def encode(
    model: Model, docs: list[Doc], is_train: bool, dropout: float
) -> tuple[PieceBatch, Tensor]:
    """Give the documents' word pieces, and their vectors (windows, longest, width)."""
    shim = shim_of(model)
    with shim.running(is_train, dropout) as encoder:
        batch = encoder.cut(docs)
        return batch, encoder(torch.as_tensor(batch.pieces, device=shim.device), batch.lengths)


class _Encoder(PretrainedEncoder):
    """The module with its tokenizer, whose definition is saved among the sizes."""

    def __init__(self, *, tokenizer: str, limit: int, padding: int, window: int, **options: Any):
        super().__init__(**options)
        self.cut = PieceWindows(tokenizer, min(window, limit), padding)


class _PretrainedShim(TorchShim):
    def finish_update(self, optimizer: Optimizer) -> None:
        self.rate_scale = getattr(optimizer, "pretrained_scale", 1.0)
        super().finish_update(optimizer)


def _init(name: str, layers: int | None, model: Model, X: Any = None, Y: Any = None) -> None:
    shim = shim_of(model)
    # A sourced component is initialised again, and must keep what it has learned.
    if shim.is_built:
        return
    config = read_encoder_config(name)
    tokenizer, encoder = read_encoder(name)
    if model.maybe_get_dim("nO") not in (None, config.hidden_size):
        raise RelextError(f"'{name}' is {config.hidden_size} wide: set the transformer's `width`.")
    config.num_hidden_layers = min(layers or config.num_hidden_layers, config.num_hidden_layers)
    if getattr(config, "layer_types", None):
        config.layer_types = config.layer_types[: config.num_hidden_layers]
    # Many tokenizers state no limit, and RoBERTa's first two positions are not for use.
    positions = getattr(config, "max_position_embeddings", 514) - 2
    shim.build(
        config=config.to_json_string(use_diff=False),
        tokenizer=tokenizer.backend_tokenizer.to_str(),
        limit=min(tokenizer.model_max_length, positions),
        padding=tokenizer.pad_token_id or 0,
    )
    weights, own = encoder.state_dict(), shim.module.encoder
    own.load_state_dict({key: weights[key] for key in own.state_dict()})
    model.set_dim("nO", config.hidden_size)


def _forward(
    dropout: float, model: Model, docs: list[Doc], is_train: bool
) -> tuple[list[Floats2d], Callable]:
    lengths = [len(doc) for doc in docs]
    if not any(lengths):
        return [model.ops.alloc2f(0, model.get_dim("nO")) for _ in docs], lambda _: []
    batch, pieces = encode(model, docs, is_train, dropout)
    places, counts = (
        torch.as_tensor(array, device=pieces.device) for array in (batch.places, batch.piece_counts)
    )
    vectors = torch.segment_reduce(take_rows(pieces.flatten(0, 1), places), "mean", lengths=counts)

    def backprop(d_vectors: list[Floats2d]) -> list[Doc]:
        vectors.backward(join_rows(model, d_vectors))
        return []

    return split_rows(vectors, lengths), backprop
