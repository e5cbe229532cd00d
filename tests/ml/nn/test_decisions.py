"""Losses and log-odds against their definitions, and the dropout that stands in for PyTorch's."""

import pytest
import torch
from torch.nn import functional

from spacy_relext.ml.nn.decisions import cross_entropy, log_odds
from spacy_relext.ml.nn.dropout import Dropout

# Rows 0 and 1 are a pair's two directions, as are 2 and 3. Row 4 has no opposite.
REVERSE = torch.tensor([1, 0, 3, 2, -1])
LOGITS = torch.randn(5, 2, generator=torch.Generator().manual_seed(0)) * 3
HOLDS = torch.tensor([[0.0, 0], [0, 1], [0, 0], [0, 0], [1, 0]])
ALL = torch.ones(5, 2, dtype=torch.bool)


def choices(*rows):
    """The logits of one pair's softmax: each label in each direction, then none."""
    return torch.cat([*LOGITS[list(rows)], torch.zeros(1)])


def test_independent_labels_take_binary_cross_entropy_where_the_answer_is_known():
    known = ALL.clone()
    known[2] = False
    losses = functional.binary_cross_entropy_with_logits(LOGITS, HOLDS, reduction="none")
    torch.testing.assert_close(cross_entropy(LOGITS, HOLDS, known, ALL, None), losses[known].sum())


def test_exclusive_labels_take_one_softmax_for_both_directions():
    answers = [(choices(0, 1), 3), (choices(2, 3), 4), (choices(4), 0)]
    expected = -sum(logits.log_softmax(0)[answer] for logits, answer in answers)
    torch.testing.assert_close(cross_entropy(LOGITS, HOLDS, ALL, ALL, REVERSE), expected)


def test_exclusive_labels_leave_one_answer_with_its_probability():
    scores = log_odds(LOGITS, ALL, REVERSE).sigmoid()
    for rows in ([0, 1], [2, 3], [4]):
        probabilities = choices(*rows).softmax(0)[:-1]
        expected = probabilities * (probabilities == probabilities.max())
        torch.testing.assert_close(scores[rows].flatten(), expected)


def test_a_tie_between_directions_has_one_winner():
    assert (log_odds(torch.zeros(5, 2), ALL, REVERSE).sigmoid() > 0).sum() == 3


@pytest.mark.parametrize("rate", [0.0, 0.1, 0.5])
def test_dropout_drops_its_share_and_keeps_the_mean(rate):
    torch.manual_seed(0)
    ones = torch.ones(333, 301)
    dropped = Dropout(rate)(ones)
    assert (dropped == 0).float().mean() == pytest.approx(rate, abs=0.01)
    assert dropped.mean() == pytest.approx(1.0, abs=0.01)
    assert torch.equal(Dropout(rate).eval()(ones), ones)
