"""`spacy-relext.IfVectors.v1`: lets `--paths.vectors` alone switch a config's embedding."""

from collections.abc import Callable
from typing import Any

from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d

from ...records.errors import RelextError

Embed = Model[list[Doc], list[Floats2d]]


def build_if_vectors(then: Embed, otherwise: Embed) -> Embed:
    """Embed by `then` if the pipeline has static vectors when it is initialised.

    The other layer gets no weights, and downloads nothing.
    """
    return Model(
        "if_vectors",
        _forward,
        init=_init,
        layers=[then, otherwise],
        dims={"nO": otherwise.maybe_get_dim("nO")},
        attrs={"has_vectors": False},
    )


def _init(model: Embed, X: list[Doc] | None = None, Y: Any = None) -> None:
    if X:
        model.attrs["has_vectors"] = len(X[0].vocab.vectors) > 0
    _chosen(model).initialize(X=X)


def _forward(model: Embed, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    if model.attrs["has_vectors"] and docs and not len(docs[0].vocab.vectors):
        raise RelextError("This model was trained with static vectors, but the pipeline has none.")
    return _chosen(model)(docs, is_train)


def _chosen(model: Embed) -> Model:
    then, otherwise = model.layers
    return then if model.attrs["has_vectors"] else otherwise
