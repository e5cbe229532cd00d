"""`spacy-relext.MentionMarkers.v1`: show an encoder where the mentions are (Soares et al. 2019)."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d

from ...doc.plain_tokens import plain_tokens
from ...relations.candidates import Window
from ...relations.token_layout import END

Span = tuple[int, int]


def build_mention_markers(tok2vec: Model[list[Doc], list[Floats2d]]) -> Model:
    """Run `tok2vec` on the text with "[" and "]" around each mention, for a relation model.

    A mention's token gets the mean of its own vector and its opening bracket's.
    """
    if any(hasattr(node, "upstream_name") for node in tok2vec.walk()):
        raise ValueError("MentionMarkers changes the text, so it cannot wrap a listener.")
    return Model(
        "mention_markers",
        _forward,
        init=_init,
        layers=[tok2vec],
        dims={"nO": None},
        attrs={"reads_windows": True},
    )


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    model.layers[0].initialize(X=X)
    model.set_dim("nO", model.layers[0].predict(X[:1])[0].shape[1])


def _forward(
    model: Model, inputs: tuple[Sequence[Doc], Sequence[Window]], is_train: bool
) -> tuple[list[Floats2d], Callable]:
    docs, windows = inputs
    layouts = {id(window.layout.doc): window.layout for window in windows}
    marked: list[Doc] = []
    sources: list[Any] = []
    for doc in docs:
        layout = layouts.get(id(doc))
        spans = {(s, e) for s, e in layout.mentions[:, : END + 1].tolist()} if layout else set()
        copy, rows = _mark(doc, sorted(spans))
        marked.append(copy)
        sources.append(model.ops.xp.asarray(rows))
    vectors, backprop_vectors = model.layers[0](marked, is_train)

    def backprop(d_outputs: list[Floats2d]) -> Any:
        d_vectors = [model.ops.alloc2f(*array.shape) for array in vectors]
        for d_marked, rows, d_output in zip(d_vectors, sources, d_outputs, strict=True):
            for part in rows if len(d_output) else ():
                model.ops.scatter_add(d_marked, part, d_output / 2)
        return backprop_vectors(d_vectors)

    return [array[rows].mean(0) for array, rows in zip(vectors, sources, strict=True)], backprop


def _mark(doc: Doc, spans: list[Span]) -> tuple[Doc, numpy.ndarray]:
    """Give the marked copy, and (2, tokens): each token's place in it, then its bracket's."""
    opened, closed = defaultdict(list), defaultdict(list)
    for start, end in spans:
        opened[start].append(end)
        closed[end - 1].append(start)
    words: list[str] = []
    spaces: list[bool] = []
    tokens = plain_tokens(doc)
    text, rows = tokens.plain.text, numpy.full((2, len(doc)), -1, "int32")
    for place, index in enumerate(tokens.kept.tolist()):
        for end in reversed(opened[place]):
            rows[1, tokens.kept[place:end]] = len(words)
            words.append("[")
            spaces.append(True)
        rows[0, index] = len(words)
        start, end = tokens.offsets[index]
        words += [text[start:end].strip(" "), *"]" * len(closed[place])]
        spaces += [*[True] * len(closed[place]), text[end : end + 1].isspace()]
    # Tokens that are not read take any row, so there must be one.
    marked = Doc(doc.vocab, words, spaces) if words else doc
    return marked, numpy.where(rows < 0, rows[0], rows).clip(min=0)
