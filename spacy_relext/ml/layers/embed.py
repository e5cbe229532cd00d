"""`spacy-relext.WordEmbed.v1`: a vector for each word, whatever its context."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy
import torch
from spacy.attrs import LOWER, ORTH, PREFIX, SHAPE, SUFFIX
from spacy.strings import StringStore
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d

from ...doc.plain_tokens import plain_array
from ..nn.words import WordEmbedding, reduce_vectors
from .hub import read_encoder
from .torch_layer import join_rows, running, shim_of, split_rows, torch_layer

_ATTRIBUTES: list[int | str] = [ORTH, LOWER, LOWER, PREFIX, SUFFIX, SHAPE]
# Odd multipliers, so that equal strings in different columns fall on different rows.
_SALTS = numpy.array([1, 0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D, 0x27D4EB2F], dtype="uint64")
_MAX_PIECES = 8
_CACHED_WORDS = 50_000


def build_word_embed(
    width: int,
    pretrained: str | None = None,
    pretrained_width: int = 128,
    rows: int = 5000,
    word_dropout: float = 0.15,
) -> Model[list[Doc], list[Floats2d]]:
    """Embed words by `rows` learned vectors, and by the input embeddings of `pretrained`.

    That is a Hugging Face encoder's name or folder. It is read once, at initialisation; its
    vectors are reduced to `pretrained_width`, frozen, and saved with the pipeline.
    """
    if not pretrained and not rows:
        raise ValueError("WordEmbed needs `pretrained` vectors, or `rows` to learn, or both.")
    return torch_layer(
        "word_embed",
        partial(_Embedding, width=width, rows=rows, word_dropout=word_dropout),
        _forward,
        init=partial(_init, pretrained, pretrained_width),
        dims={"nO": width},
    )


class _Embedding(WordEmbedding):
    """The module with its tokenizer, whose definition is saved among the sizes."""

    def __init__(self, *, tokenizer: str | None, **sizes: Any) -> None:
        super().__init__(**sizes)
        self.splitter = _PieceSplitter(tokenizer) if tokenizer else None


class _PieceSplitter:
    def __init__(self, definition: str) -> None:
        from tokenizers import Tokenizer

        self.tokenizer = Tokenizer.from_str(definition)
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.cache: dict[int, bytes] = {}

    def __call__(self, words: list[int], strings: StringStore) -> numpy.ndarray:
        if len(self.cache) > _CACHED_WORDS:
            self.cache = {}
        rows = [self.cache.get(word) or self._split(word, strings[word]) for word in words]
        return numpy.frombuffer(b"".join(rows), "int32").reshape(len(words), -1).astype("int64")

    def _split(self, word: int, text: str) -> bytes:
        # The space makes byte-level tokenizers give a word's usual, mid-sentence pieces.
        ids = self.tokenizer.encode(" " + text[:100], add_special_tokens=False).ids or [-1]
        padded = [*ids[:_MAX_PIECES], *[-1] * (_MAX_PIECES - len(ids)), ids[-1]]
        row = self.cache[word] = (numpy.array(padded, "int32") + 1).tobytes()
        return row


def _init(pretrained: str | None, width: int, model: Model, X: Any = None, Y: Any = None) -> None:
    shim = shim_of(model)
    if not pretrained:
        shim.build(tokenizer=None, pieces=0, piece_width=0)
        return
    tokenizer, encoder = read_encoder(pretrained)
    vectors = reduce_vectors(encoder.get_input_embeddings().weight.detach(), width)
    definition = tokenizer.backend_tokenizer.to_str()
    shim.build(tokenizer=definition, pieces=len(vectors) + 1, piece_width=vectors.shape[1])
    shim.module.pieces[1:] = vectors


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    lengths = [len(doc) for doc in docs]
    if not any(lengths):
        return [model.ops.alloc2f(0, model.get_dim("nO")) for _ in docs], lambda _: []
    tokens = numpy.concatenate([plain_array(doc, _ATTRIBUTES) for doc in docs if len(doc)])
    distinct, first, words = numpy.unique(tokens[:, 0], return_index=True, return_inverse=True)
    tensor = partial(torch.as_tensor, device=shim_of(model).device)
    with running(model, is_train) as embedding:
        hashes = ((tokens[first, 1:] * _SALTS) >> 24).astype("int64") % max(
            len(embedding.hashed), 1
        )
        split = embedding.splitter
        pieces = tensor(split(distinct.tolist(), docs[0].vocab.strings)) if split else None
        vectors = embedding(tensor(words), tensor(hashes), pieces)

    def backprop(d_vectors: list[Floats2d]) -> list[Doc]:
        vectors.backward(join_rows(model, d_vectors))
        return []

    return split_rows(vectors, lengths), backprop
