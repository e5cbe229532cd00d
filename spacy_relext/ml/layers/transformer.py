"""A model for spacy-transformers' `transformer` component. docs/transformers.md says why."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy
import torch
from spacy.tokens import Doc
from thinc.api import Model, Optimizer, chain, reduce_mean
from thinc.types import Floats2d, Ragged

from ...records.errors import import_extra
from ..nn.transformer import Bfloat16, PretrainedEncoder
from .hub import read_encoder
from .pieces import PieceBatch, PieceWindows
from .threads import with_few_threads
from .torch_layer import TorchShim, shim_of


def build_transformer_model(
    name: str, window: int = 512, dropout: float = 0.1, bfloat16: Bfloat16 = "training"
) -> Model:
    """Fine-tune the Hugging Face encoder `name`, in windows of at most `window` word pieces.

    `bfloat16` says when to compute in that type, on hardware where it is faster.
    """
    import_extra("spacy_transformers", "transformers")
    if window < 16:
        raise ValueError(f"A transformer's `window` must be at least 16 pieces, not {window}.")
    return Model(
        "transformer",
        partial(with_few_threads, partial(_forward, dropout), large=True),
        init=partial(_init, name),
        dims={"nO": None},
        shims=[_PretrainedShim(partial(_Encoder, window=window, bfloat16=bfloat16))],
        attrs={"replace_listener": _split_by_doc, "replace_listener_cfg": _private_config},
    )


def build_tok2vec_transformer(
    name: str,
    window: int = 512,
    dropout: float = 0.1,
    bfloat16: Bfloat16 = "training",
    pooling: Model | None = None,
    grad_factor: float = 1.0,
) -> Model[list[Doc], list[Floats2d]]:
    """The same encoder inside one component. A token is the mean of its pieces by default."""
    encoder = _split_by_doc(build_transformer_model(name, window, dropout, bfloat16))
    from spacy_transformers.layers import trfs2arrays

    return chain(encoder, trfs2arrays(pooling or reduce_mean(), grad_factor))


def _split_by_doc(model: Model) -> Model:
    from spacy_transformers.layers import split_trf_batch

    return chain(model, split_trf_batch())


def _private_config(encoder: dict[str, Any], listener: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in listener.items() if key in ("pooling", "grad_factor")}
    return {**encoder, **kept, "@architectures": "spacy-relext.Tok2VecTransformer.v1"}


class _Encoder(PretrainedEncoder):
    """The module with its tokenizer, whose definition is saved among the sizes."""

    def __init__(self, *, tokenizer: str, limit: int, padding: int, window: int, **options: Any):
        super().__init__(**options)
        self.cut = PieceWindows(tokenizer, min(window, limit), padding)


class _PretrainedShim(TorchShim):
    def finish_update(self, optimizer: Optimizer) -> None:
        self.rate_scale = getattr(optimizer, "pretrained_scale", 1.0)
        super().finish_update(optimizer)

    def copy(self) -> TorchShim:
        return _PretrainedShim(self.make_module).from_bytes(self.to_bytes())


def _init(name: str, model: Model, X: Any = None, Y: Any = None) -> None:
    shim = shim_of(model)
    # A sourced component is initialised again, and must keep what it has learned.
    if shim.is_built:
        return
    tokenizer, encoder = read_encoder(
        name, "The transformer's `name` must be a Hugging Face encoder or a folder that holds one."
    )
    # Many tokenizers state no limit, and RoBERTa's first two positions are not for use.
    positions = getattr(encoder.config, "max_position_embeddings", 514) - 2
    shim.build(
        config=encoder.config.to_json_string(use_diff=False),
        tokenizer=tokenizer.backend_tokenizer.to_str(),
        limit=min(tokenizer.model_max_length, positions),
        padding=tokenizer.pad_token_id or 0,
    )
    shim.module.encoder.load_state_dict(encoder.state_dict())
    model.set_dim("nO", encoder.config.hidden_size)


def _forward(dropout: float, model: Model, docs: list[Doc], is_train: bool) -> tuple[Any, Callable]:
    from spacy_transformers import FullTransformerBatch
    from transformers.modeling_outputs import BaseModelOutput

    if not any(len(doc) for doc in docs):
        return FullTransformerBatch.empty(len(docs)), lambda _: []
    shim = shim_of(model)
    with shim.running(is_train, dropout) as encoder:
        batch = encoder.cut(docs)
        vectors = encoder(torch.as_tensor(batch.pieces, device=shim.device), batch.lengths)
    output = FullTransformerBatch(
        # It reads from these only which tokens, and how many windows, each document has.
        spans=[
            [doc[:], *[doc[-1:]] * (count - 1)] if count else []
            for doc, count in zip(docs, batch.window_counts, strict=True)
        ],
        wordpieces=_wordpieces(batch, encoder.cut),
        model_output=BaseModelOutput(last_hidden_state=vectors.detach()),
        align=Ragged(batch.places.astype("int32"), batch.piece_counts.astype("int32")),
    )

    def backprop(d_output: Any) -> list[Doc]:
        vectors.backward(d_output.tensors[0])
        return []

    return output, backprop


def _wordpieces(batch: PieceBatch, cut: PieceWindows) -> Any:
    from spacy_transformers.data_classes import WordpieceBatch

    mask = numpy.arange(batch.pieces.shape[1]) < numpy.array(batch.lengths)[:, None]
    fields: dict[str, Any] = {
        "strings": [list(map(cut.tokenizer.id_to_token, row)) for row in batch.pieces.tolist()],
        "input_ids": batch.pieces.astype("int32"),
        "attention_mask": mask.astype("float32"),
    }
    return WordpieceBatch(**fields, lengths=batch.lengths, token_type_ids=None)
