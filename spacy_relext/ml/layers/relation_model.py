"""`spacy-relext.RelationModel.v1`: an encoder, and scorers that each judge every candidate."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

import numpy
import torch
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d
from torch import Tensor

from ...relations.candidates import Window
from ..nn.batching import group_by_size
from .pair_batches import make_batch
from .torch_layer import gradient_of, join_rows, shim_of, split_rows


class Scored(NamedTuple):
    """One row for each pair of each window, in order."""

    logits: Tensor  # (scorers, pairs, labels)
    evidence: Tensor | None  # (pairs, labels, ...) as in `PairScores`, from the first to give any
    feature_weight: float

    @property
    def combined(self) -> Tensor:
        """(pairs, labels): the scorers' weighted mean."""
        return self.logits[0].lerp(self.logits[-1], self.feature_weight)


RelationModel = Model[tuple[Sequence[Doc], Sequence[Window]], Scored]


def build_relation_model(
    tok2vec: Model[list[Doc], list[Floats2d]],
    network: Model,
    features: Model | None = None,
    feature_weight: float = 0.5,
) -> RelationModel:
    """Each scorer trains on its own loss, and a prediction is a weighted mean of their logits."""
    if not 0 <= feature_weight <= 1:
        raise ValueError(f"`feature_weight` must be from 0 to 1, not {feature_weight}.")
    return Model(
        "relation_model",
        partial(_forward, feature_weight),
        init=_init,
        layers=[tok2vec, network, *([features] if features else [])],
        refs={"tok2vec": tok2vec},
        attrs={"resize": _resize},
    )


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    tok2vec = model.get_ref("tok2vec")
    tok2vec.initialize(X=X[0] if X else None)
    # A transformer's listener has no width of its own, and is told it by the component.
    width = tok2vec.maybe_get_dim("nO") if "nO" in tok2vec.dim_names else None
    width = width or tok2vec.predict(X[0])[0].shape[1]
    for scorer in model.layers[1:]:
        scorer.initialize(Y={"input_width": width, **Y})


def _resize(model: Model, *, types: int, labels: int) -> None:
    for scorer in model.layers[1:]:
        shim_of(scorer).grow(types=types, labels=labels)


def _forward(
    feature_weight: float,
    model: Model,
    inputs: tuple[Sequence[Doc], Sequence[Window]] | list[Doc],
    is_train: bool,
) -> tuple[Scored, Callable]:
    # `spacy debug model` passes bare documents.
    docs, windows = inputs if isinstance(inputs, tuple) else (inputs, [])
    scorers = model.layers[1:]
    tok2vec = model.get_ref("tok2vec")
    # An encoder that marks the mentions in its input needs to know them.
    encoder_input = (docs, windows) if tok2vec.attrs.get("reads_windows") else docs
    vectors, backprop_vectors = tok2vec(encoder_input, is_train)
    lengths = [len(doc) for doc in docs]
    first_rows = dict(zip(map(id, docs), accumulate(lengths, initial=0), strict=False))
    # An empty document's array may have no width.
    filled = [array for array in vectors if len(array)] or [model.ops.alloc2f(0, 0)]
    rows = join_rows(model, filled, requires_grad=is_train)

    groups = list(group_by_size([w.end - w.start + len(w.pairs) for w in windows]))
    logits: list[list[Tensor]] = [[] for _ in scorers]
    evidence = []
    for group in groups:
        members = [windows[index] for index in group]
        starts = [first_rows[id(window.layout.doc)] for window in members]
        batch = make_batch(members, starts, rows.device)
        results = [scorer((rows, batch), is_train)[0] for scorer in scorers]
        for collected, scores in zip(logits, results, strict=True):
            collected.append(batch.unpadded(scores.logits))
        evidence += [batch.unpadded(s.evidence) for s in results if s.evidence is not None][:1]

    scored = Scored(rows.new_zeros(len(scorers), 0, 0), None, feature_weight)
    if windows:
        order = torch.as_tensor(_window_order(windows, groups), device=rows.device)
        joined = torch.stack([torch.cat(parts) for parts in logits]).index_select(1, order)
        scored = Scored(joined, torch.cat(evidence)[order] if evidence else None, feature_weight)

    def backprop(d_logits: Tensor) -> Any:
        if windows:
            scored.logits.backward(d_logits)
        # Even with no candidates: a shared encoder waits for this listener before it learns.
        return backprop_vectors(split_rows(gradient_of(rows), lengths))

    return scored, backprop


def _window_order(windows: Sequence[Window], groups: list[list[int]]) -> numpy.ndarray:
    """The permutation that takes pairs from the order of the groups to that of the windows."""
    indices = [index for group in groups for index in group]
    owners = numpy.repeat(indices, [len(windows[index].pairs) for index in indices])
    return owners.argsort(kind="stable")
