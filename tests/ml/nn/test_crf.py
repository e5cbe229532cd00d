"""The CRF against enumeration of all sequences."""

import re
from itertools import pairwise, product

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_relext.ml.nn import crf

LETTERS = "Oabcdefgh"
# Written apart from the code: B I* L or U, for each of two labels.
LEGAL = re.compile("(O|ab*c|d|ef*g|h)*")
TAGS = len(LETTERS)
SEQUENCES = {
    length: [
        tags
        for tags in product(range(TAGS), repeat=length)
        if LEGAL.fullmatch("".join(LETTERS[tag] for tag in tags))
    ]
    for length in range(5)
}
LENGTHS = [[1], [4], [2, 4, 1, 3], [3, 0, 3, 1, 1], [0, 2]]


def problem(lengths, seed, scale=1.0, known=1.0):
    """Random scores, and a legal gold sequence of which the share `known` is annotated."""
    random = numpy.random.default_rng(seed)
    gold = [tag for n in lengths for tag in SEQUENCES[n][random.integers(len(SEQUENCES[n]))]]
    allowed = numpy.eye(TAGS, dtype=bool)[gold] | (random.random((len(gold), 1)) >= known)
    emissions = random.normal(0, scale, (len(gold), TAGS))
    return emissions, random.normal(0, min(scale, 10), (TAGS, TAGS)), lengths, allowed


def scored(emissions, transitions, start, length, allowed=None):
    """Every legal sequence of one document, with its score."""
    places = range(start, start + length)
    return {
        tags: emissions[places, tags].sum() + sum(transitions[p] for p in pairwise((0, *tags, 0)))
        for tags in SEQUENCES[length]
        if allowed is None or allowed[places, tags].all()
    }


def documents(lengths):
    return [(sum(lengths[:index]), length) for index, length in enumerate(lengths) if length]


def enumerated_loss(emissions, transitions, lengths, allowed):
    """The gradients are the expected counts of all sequences less those of the allowed ones."""
    loss, d_emissions, d_transitions = 0.0, 0 * emissions, 0 * transitions
    for (start, length), (sign, mask) in product(documents(lengths), [(1, None), (-1, allowed)]):
        scores = scored(emissions, transitions, start, length, mask)
        total = numpy.logaddexp.reduce(list(scores.values()))
        loss += sign * total
        for tags, score in scores.items():
            share = sign * numpy.exp(score - total)
            d_emissions[range(start, start + length), tags] += share
            for pair in pairwise((0, *tags, 0)):
                d_transitions[pair] += share
    return loss, d_emissions, d_transitions


@pytest.mark.parametrize("lengths", LENGTHS)
@pytest.mark.parametrize("scale", [1, 30])
@pytest.mark.parametrize("known", [1.0, 0.5, 0.0])
def test_likelihood_and_gradients(lengths, scale, known):
    inputs = problem(lengths, 0, scale, known)
    for found, expected in zip(
        crf.loss_and_gradients(*inputs), enumerated_loss(*inputs), strict=True
    ):
        numpy.testing.assert_allclose(found, expected, atol=1e-8)


def test_the_gradients_are_the_slopes_of_the_loss():
    emissions, transitions, *rest = problem([3, 4], 1, known=0.5)
    _, d_emissions, d_transitions = crf.loss_and_gradients(emissions, transitions, *rest)
    one, other = (1e-6 * direction for direction in problem([3, 4], 2)[:2])
    up, down = (
        crf.loss_and_gradients(emissions + sign * one, transitions + sign * other, *rest)[0]
        for sign in (1, -1)
    )
    slope = (d_emissions * one).sum() + (d_transitions * other).sum()
    assert (up - down) / 2 == pytest.approx(slope, rel=1e-5)


@pytest.mark.parametrize("lengths", LENGTHS)
@pytest.mark.parametrize("known", [0.5, 0.0])
@pytest.mark.parametrize("seed", range(3))
def test_decoding(lengths, known, seed):
    emissions, transitions, _, allowed = inputs = problem(lengths, seed, known=known)
    expected = []
    for start, length in documents(lengths):
        scores = scored(emissions, transitions, start, length, allowed)
        expected += max(scores, key=scores.get)
    assert crf.viterbi(*inputs).tolist() == expected


@given(st.lists(st.integers(1, 40), min_size=1, max_size=5), st.sampled_from([0, 1, 1e6]))
def test_no_scores_make_it_emit_an_illegal_sequence(lengths, scale):
    random = numpy.random.default_rng(lengths)
    emissions = random.normal(0, scale, (sum(lengths), TAGS)).astype("float32")
    transitions = 2 * scale * ~crf.legal_transitions(TAGS)
    allowed = (random.random(emissions.shape) < 0.7) | (numpy.arange(TAGS) == crf.OUTSIDE)
    tags = crf.viterbi(emissions, transitions, lengths, allowed)
    assert allowed[range(len(tags)), tags].all()
    for start, length in documents(lengths):
        assert LEGAL.fullmatch("".join(LETTERS[tag] for tag in tags[start : start + length]))


def test_a_long_document_with_confident_mistakes_has_a_finite_loss():
    emissions, transitions, _, allowed = problem([4] * 1000, 0, scale=50)
    results = crf.loss_and_gradients(emissions, transitions, [4000], allowed)
    assert all(numpy.isfinite(result).all() for result in results)
    numpy.testing.assert_allclose(results[1].sum(1), 0, atol=1e-8)


def test_spans_and_tags_are_inverses():
    for tags in SEQUENCES[4]:
        assert tuple(crf.tags_of(crf.spans_of(numpy.array(tags)), 4)) == tags
    assert crf.tags_of([(0, 3, 1), (4, 5, 0)], 5).tolist() == [5, 6, 7, 0, 4]
