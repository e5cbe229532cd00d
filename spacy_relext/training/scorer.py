"""`spacy-relext.RelationScorer.v1`: the scores that `spacy train` and `spacy evaluate` see."""

from collections.abc import Callable, Collection, Iterable
from typing import Any

from spacy.training import Example

from ..doc.storage import to_record, token_offsets
from ..scoring import RelationScores


def score_relations(
    examples: Iterable[Example], *, symmetric: Collection[str] = (), **_: Any
) -> dict[str, Any]:
    """Score by mention. Every gold relation counts, whether or not its entities were found."""
    scores = RelationScores(symmetric=symmetric)
    for example in examples:
        gold, predicted = to_record(example.reference), to_record(example.predicted)
        scores.add(gold, predicted, tokens=token_offsets(example.predicted))
    results = scores.to_json()
    return {
        **{f"rel_micro_{measure}": results["micro"][measure] for measure in "prf"},
        "rel_macro_f": results["macro"]["f"],
        "rel_per_label": {
            label: {measure: counts[measure] for measure in "prf"}
            for label, counts in results["per_label"].items()
        },
    }


def make_relation_scorer() -> Callable[..., dict[str, Any]]:
    return score_relations
