"""Pair scorers as Thinc layers: (token vectors, batch of windows) to logits."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from thinc.api import Model
from torch import Tensor, nn

from ..nn.feature_scorer import FeatureScorer
from ..nn.pairs import PairBatch, PairScores
from ..nn.second_order_scorer import SecondOrderScorer
from .encoders import module_maker
from .hierarchy import read_hierarchy
from .torch_layer import running, shim_of, torch_layer

Scorer = Model[tuple[Tensor, PairBatch], PairScores]


def build_second_order_scorer(
    width: int = 96,
    alpha: float = 0.2,
    order: int = 2,
    latent_types: int = 0,
    encoder: Model | None = None,
    entity_types: bool = True,
    structure: bool = True,
    pool_mentions: bool = True,
    pair_width: int = 128,
    pair_attention: int = 1,
    between: bool = False,
) -> Scorer:
    """Score pairs as s1 + alpha * s2. docs/model.md describes each part."""
    if not 1 <= order <= 4:
        raise ValueError(f"`order` must be 1, 2, 3 or 4, not {order}.")
    make_module = partial(
        SecondOrderScorer,
        width=width,
        alpha=alpha,
        order=order,
        latent_types=latent_types,
        make_encoder=module_maker(encoder) if encoder else None,
        encoder_width=encoder.get_dim("nI") if encoder else 0,
        entity_types=entity_types,
        structure=structure,
        pool_mentions=pool_mentions,
        pair_width=pair_width,
        pair_attention=pair_attention,
        between=between,
    )
    return scorer_layer("second_order_scorer", make_module)


def build_feature_scorer(
    width: int = 64,
    buckets: int = 131072,
    word_scale: float = 1.2,
    id_scale: float = 3.0,
    class_scale: float = 1.0,
    hierarchy: str | None = None,
    rivalry: bool = True,
    rate: float = 3.0,
    dropout: float | None = None,
) -> Scorer:
    """Score pairs from counts, distances, hashed context words and entity ids.

    `hierarchy` is a table of ids and dotted paths, read once and saved with the pipeline.
    `rate` scales the learning rate, and `dropout` replaces that of training.
    """
    make_module = partial(
        FeatureScorer,
        width=width,
        buckets=buckets,
        word_scale=word_scale,
        id_scale=id_scale,
        class_scale=class_scale,
        rivalry=rivalry,
    )
    init = partial(_init_features, hierarchy)
    return torch_layer(
        "feature_scorer",
        make_module,
        _forward,
        init=init,
        rate_scale=rate,
        attrs={"own_dropout": dropout},
    )


def scorer_layer(name: str, make_module: Callable[..., nn.Module]) -> Scorer:
    """Wrap a module that is built from `input_width`, `types` and `labels`."""
    return torch_layer(name, make_module, _forward, init=_init)


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    shim_of(model).build(**Y)


def _init_features(hierarchy: str | None, model: Model, X: Any = None, Y: Any = None) -> None:
    shim = shim_of(model)
    if hierarchy:
        ids, places = map(torch.from_numpy, read_hierarchy(hierarchy))
        shim.build(**Y, concepts=len(ids), namespaces=True)
        shim.module.hierarchy.load_state_dict({"ids": ids, "places": places})
    else:
        shim.build(**Y, concepts=0, namespaces=True)


def _forward(
    model: Model, inputs: tuple[Tensor, PairBatch], is_train: bool
) -> tuple[PairScores, Callable[[Tensor], None]]:
    with running(model, is_train) as scorer:
        scores = scorer(*inputs)
    # The gradient reaches the token vectors through PyTorch, as their `grad`.
    return scores, scores.logits.backward
