import pytest
import spacy
import torch
from hypothesis import example, given
from hypothesis import strategies as st

from spacy_relext import Entity, Mention
from spacy_relext.ml.layers.pair_batches import make_batch
from spacy_relext.ml.layers.torch_layer import shim_of
from spacy_relext.relations.candidates import WindowProposer
from spacy_relext.relations.label_scheme import LabelScheme
from spacy_relext.relations.token_layout import lay_out

SCHEME = LabelScheme(["r"], [1], types=["T"], triples=[["T", "r", "T"]])
NLP = spacy.blank("en")

# For each token, the entity that it mentions, if any.
documents = st.lists(st.none() | st.integers(0, 4), max_size=12).map(lambda rest: [0, 1, *rest])


def window_of(owners):
    text = " ".join("x" * len(owners))
    entities = [
        Entity("T", [Mention(2 * i, 2 * i + 1) for i, owner in enumerate(owners) if owner == e])
        for e in set(owners) - {None}
    ]
    return WindowProposer()(lay_out(NLP(text), entities, SCHEME.type_numbers), SCHEME)[0]


@pytest.mark.parametrize("name", ["SecondOrderScorer", "FeatureScorer", "AttentionClassifier"])
@given(st.lists(documents, min_size=2, max_size=3))
@example([[0, 1, 0, 1, 0, 1, None], [0, 1, 2, None]])  # The most mentions, but not the most pairs.
def test_no_scorer_sees_the_padding_of_its_batch(name, batch):
    torch.manual_seed(0)
    scorer = spacy.registry.architectures.get(f"spacy-relext.{name}.v1")()
    scorer.initialize(Y={"input_width": 8, "types": 1, "labels": 1})
    # Trained weights are larger than fresh ones, and can carry a masked score past a mask.
    for weights in shim_of(scorer).module.parameters():
        weights.data = 3 * weights.data + 0.02 * torch.randn_like(weights)
    rows = torch.randn(14, 8) / 10

    def logits(windows):
        pairs = make_batch(windows, [0] * len(windows), rows.device)
        return pairs.unpadded(scorer.predict((rows, pairs)).logits)

    windows = [window_of(owners) for owners in batch]
    alone = torch.cat([logits([window]) for window in windows])
    torch.testing.assert_close(logits(windows), alone, atol=1e-2, rtol=1e-2)
