"""`spacy-relext.AttentionClassifier.v1`: the joint model's `network` for a relation model."""

from functools import partial

from ..nn.attention_classifier import AttentionClassifier
from .scorers import Scorer, scorer_layer


def build_attention_classifier(width: int = 200, depth: int = 1, heads: int = 4) -> Scorer:
    """`depth` BLSTM layers, then self-attention with `heads`. Either may be 0 to leave it out."""
    if width < 1 or min(depth, heads) < 0:
        raise ValueError(
            "The attention classifier needs a positive `width`, and a `depth` and `heads` of 0 "
            f"or more, not {width}, {depth} and {heads}."
        )
    make_module = partial(AttentionClassifier, width=width, depth=depth, heads=heads)
    return scorer_layer("attention_classifier", make_module)
