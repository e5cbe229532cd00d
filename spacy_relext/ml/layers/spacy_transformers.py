"""The fine-tuned encoder in spacy-transformers' form: `doc._.trf_data` and its listeners."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy
from spacy.tokens import Doc
from thinc.api import Model, chain, reduce_mean
from thinc.types import Floats2d, Ragged

from ...records.errors import import_extra
from ..nn.transformer import Bfloat16
from .pieces import PieceBatch, PieceWindows
from .torch_layer import shim_of
from .transformer import encode, transformer_layer


def build_transformer_model(
    name: str, window: int = 512, dropout: float = 0.1, bfloat16: Bfloat16 = "training"
) -> Model:
    """The settings are those of `Tok2VecTransformer.v2`."""
    import_extra("spacy_transformers", "transformers")
    model = transformer_layer(partial(_forward, dropout), name, window=window, bfloat16=bfloat16)
    model.attrs.update(replace_listener=_split_by_doc, replace_listener_cfg=_private_config)
    return model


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


def _forward(dropout: float, model: Model, docs: list[Doc], is_train: bool) -> tuple[Any, Callable]:
    from spacy_transformers import FullTransformerBatch
    from transformers.modeling_outputs import BaseModelOutput

    if not any(len(doc) for doc in docs):
        return FullTransformerBatch.empty(len(docs)), lambda _: []
    batch, vectors = encode(model, docs, is_train, dropout)
    align: Any = batch.places.astype("int32"), batch.piece_counts.astype("int32")
    output = FullTransformerBatch(
        # It reads from these only which tokens, and how many windows, each document has.
        spans=[
            [doc[:], *[doc[-1:]] * (count - 1)] if count else []
            for doc, count in zip(docs, batch.window_counts, strict=True)
        ],
        wordpieces=_wordpieces(batch, shim_of(model).module.cut),
        model_output=BaseModelOutput(last_hidden_state=vectors.detach()),
        align=Ragged(*align),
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
