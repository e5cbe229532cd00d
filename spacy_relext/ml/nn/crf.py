"""A linear-chain CRF over BILOU tags, in which illegal sequences have no probability.

Tag 0 is O, and label `n` has the four tags from `1 + 4 * n`. A sequence is scored as if O stood
before and after it. `emissions` (tokens, tags) holds several sequences end to end,
`transitions[a, b]` scores tag `b` after tag `a`, and `allowed` (tokens, tags) says which tags
each token may take.

Both recursions take one step a position for all the sequences at once. They are in NumPy, whose
calls cost a fraction of PyTorch's on such small arrays, and the gradient is in closed form.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy
from numpy import ndarray

OUTSIDE = 0
BEGIN, INSIDE, LAST, UNIT = range(4)

# The first token, the token after the last, and the label's number.
TaggedSpan = tuple[int, int, int]

_SCORES_AT_ONCE = 2**18


def tag_count(labels: int) -> int:
    return 1 + 4 * labels


def tags_of(spans: Iterable[TaggedSpan], length: int) -> ndarray:
    tags = numpy.full(length, OUTSIDE)
    for start, end, label in spans:
        first = tag_count(label)
        tags[start:end] = first + INSIDE
        tags[start] = first + BEGIN
        tags[end - 1] = first + (UNIT if end - start == 1 else LAST)
    return tags


def spans_of(tags: ndarray) -> list[TaggedSpan]:
    starts = numpy.flatnonzero(has_role(tags, BEGIN, UNIT))
    ends = numpy.flatnonzero(has_role(tags, LAST, UNIT)) + 1
    return list(
        zip(starts.tolist(), ends.tolist(), ((tags[starts] - 1) // 4).tolist(), strict=True)
    )


def has_role(tags: ndarray, one: int, other: int) -> ndarray:
    roles = (tags - 1) % 4
    return (tags != OUTSIDE) & ((roles == one) | (roles == other))


def legal_transitions(count: int) -> ndarray:
    tags = numpy.arange(count)
    is_open, continues = has_role(tags, BEGIN, INSIDE), has_role(tags, INSIDE, LAST)
    same_label = (tags[:, None] - 1) // 4 == (tags - 1) // 4
    return numpy.where(is_open[:, None], continues & same_label, ~continues)


def loss_and_gradients(
    emissions: ndarray, transitions: ndarray, lengths: Sequence[int], allowed: ndarray
) -> tuple[float, ndarray, ndarray]:
    """Give -log P(every token has an allowed tag), and its gradients for the two score arrays.

    With one tag allowed a token, that is the usual likelihood. Unknown tags are summed over.
    """
    # Each sequence runs twice: free, which counts plus, and constrained, which counts minus.
    layout = _Layout([*lengths, *lengths])
    signs = numpy.repeat([1.0, -1.0], len(emissions))[:, None]
    both = numpy.concatenate([emissions, numpy.where(allowed, emissions, -numpy.inf)])
    scores, moves = _constrain(both, transitions, layout)
    peaks = scores.max(1, keepdims=True)
    weights, moves = numpy.exp(scores - peaks), numpy.exp(moves)
    alpha, beta, scales = _forward_backward(weights, moves, layout)

    marginals = signs * alpha * beta
    arriving = weights * beta / scales
    arriving[layout.firsts] = 0
    d_transitions = moves * ((signs * alpha)[:-1].T @ arriving[1:])
    d_transitions[OUTSIDE] += marginals[layout.firsts].sum(0)
    d_transitions[:, OUTSIDE] += marginals[layout.lasts].sum(0)
    loss = float((signs * (numpy.log(scales) + peaks)).sum())
    return loss, marginals[: len(emissions)] + marginals[len(emissions) :], d_transitions


def viterbi(
    emissions: ndarray, transitions: ndarray, lengths: Sequence[int], allowed: ndarray
) -> ndarray:
    """Give each token's tag in the best legal sequence."""
    layout = _Layout(lengths)
    scores, moves = _constrain(numpy.where(allowed, emissions, -numpy.inf), transitions, layout)
    packed, fanned = numpy.ascontiguousarray(scores[layout.order].T), moves[:, :, None]
    for (before, _), (start, end) in pairwise(layout.steps):
        current = packed[:, start:end]
        current += numpy.maximum.reduce(packed[:, None, before : before + end - start] + fanned)
    scores[layout.order] = packed.T

    parts = numpy.array_split(scores, scores.size * len(moves) // _SCORES_AT_ONCE + 1)
    best_before = numpy.concatenate([(part[:, None] + moves.T).argmax(2) for part in parts])
    tags = [OUTSIDE] * len(scores)
    for first, last in zip(layout.firsts.tolist(), layout.lasts.tolist(), strict=True):
        tag = tags[last] = int(scores[last].argmax())
        for token in range(last - 1, first - 1, -1):
            tag = tags[token] = best_before.item(token, tag)
    return numpy.array(tags, "int64")


class _Layout:
    """Tokens sorted by position, then longest sequence first, so that nothing is padded.

    `order[start:end]` has the tokens at one position, for each (start, end) in `steps`.
    """

    def __init__(self, lengths: Sequence[int]) -> None:
        sizes = numpy.array([length for length in lengths if length], "int64")
        self.lasts = sizes.cumsum() - 1
        self.firsts = self.lasts - sizes + 1
        positions = numpy.arange(sizes.sum()) - self.firsts.repeat(sizes)
        self.order = numpy.lexsort((-sizes.repeat(sizes), positions))
        self.steps = list(pairwise([0, *numpy.bincount(positions).cumsum().tolist()]))


def _constrain(
    emissions: ndarray, transitions: ndarray, layout: _Layout
) -> tuple[ndarray, ndarray]:
    """Rule out illegal transitions, and add those from and to the imagined O at the ends."""
    moves = numpy.where(legal_transitions(len(transitions)), transitions.astype(float), -numpy.inf)
    scores = emissions.astype(float)
    scores[layout.firsts] += moves[OUTSIDE]
    scores[layout.lasts] += moves[:, OUTSIDE]
    return scores, moves


def _forward_backward(
    weights: ndarray, moves: ndarray, layout: _Layout
) -> tuple[ndarray, ndarray, ndarray]:
    """Give alpha, beta, and the scales by which each token's alpha was brought to sum to 1."""
    packed = weights[layout.order]
    alpha, beta, scales = packed.copy(), numpy.ones_like(packed), numpy.ones((len(packed), 1))
    ones, previous = numpy.ones((len(moves), 1)), None
    for start, end in layout.steps:
        current = alpha[start:end]
        if previous is not None:
            current *= previous[: end - start].dot(moves)
        current /= current.dot(ones, out=scales[start:end])
        previous = current
    packed /= scales
    for (start, end), (before, _) in pairwise(reversed(layout.steps)):
        (packed[start:end] * beta[start:end]).dot(moves.T, out=beta[before : before + end - start])
    restore = layout.order.argsort()
    return alpha[restore], beta[restore], scales[restore]
