"""The factorised scorers against literal loops over the papers' equations, in float64."""

import random
from itertools import product

import numpy
import pytest
import spacy
import torch

from spacy_relext import Entity, Mention
from spacy_relext.ml.layers.pair_batches import make_batch
from spacy_relext.ml.layers.scorers import build_second_order_scorer
from spacy_relext.ml.layers.torch_layer import shim_of
from spacy_relext.ml.nn import higher_order
from spacy_relext.relations.candidates import WindowProposer
from spacy_relext.relations.label_scheme import LabelScheme
from spacy_relext.relations.token_layout import lay_out

WIDTH, ALPHA = 5, 0.7
LABELS = ["a", "b"]
SCHEME = LabelScheme(LABELS, [1, 1], [], ["T"], [["T", label, "T"] for label in LABELS])
PAPER = {"entity_types": False, "structure": False, "pair_width": 0, "pool_mentions": False}

# A document is its number of tokens, and each entity's mentions as token spans.
DOCUMENTS = [
    # Entity 0 has overlapping mentions, shares (1, 3) with entity 1, and encloses entity 2.
    (6, [[(0, 2), (1, 3)], [(1, 3), (4, 5)], [(0, 1)]]),
    (2, [[(0, 1)], [(1, 2)]]),  # No token lies outside the pair.
    (3, [[(0, 3)], [(1, 2)]]),  # No token lies outside one entity.
    (4, [[(3, 4)], [(0, 1)]]),
]
SETTINGS = {
    "first": {"order": 1},
    "second": {"order": 2},
    "third": {"order": 3},
    "fourth": {"order": 4},
    "composed": {"order": 2, "latent_types": 3},
    "composed-third": {"order": 3, "latent_types": 2},
    "composed-fourth": {"order": 4, "latent_types": 2},
}
every_setting = pytest.mark.parametrize("settings", SETTINGS.values(), ids=SETTINGS)


@pytest.fixture(autouse=True)
def double_precision(monkeypatch):
    # Masks are made by `.float()`, and must match the vectors that they multiply.
    monkeypatch.setattr(torch.Tensor, "float", torch.Tensor.double)


def make_scorer(settings, spread=1.0):
    torch.manual_seed(0)
    layer = build_second_order_scorer(width=4, alpha=ALPHA, **PAPER | settings)
    layer.initialize(Y={"input_width": WIDTH, "types": 1, "labels": len(LABELS)})
    scorer = shim_of(layer).module.double().eval()
    with torch.no_grad():
        for name, weights in scorer.named_parameters():
            weights.normal_(std=spread if name.endswith("bilinear.weight") else 0.7)
    return scorer


def make_inputs(documents):
    """Give the token vectors, the batch, and for each pair its tokens' vectors and mentions."""
    vocab, lengths = spacy.vocab.Vocab(), [length for length, _ in documents]
    rows = torch.randn(sum(lengths), WIDTH, dtype=torch.float64, requires_grad=True)
    windows, pairs = [], []
    for (length, mentions), vectors in zip(documents, rows.split(lengths), strict=True):
        doc = spacy.tokens.Doc(vocab, ["x"] * length)
        entities = [Entity("T", [Mention(2 * i, 2 * j - 1) for i, j in own]) for own in mentions]
        [window] = WindowProposer()(lay_out(doc, entities, {"T": 0}), SCHEME)
        windows.append(window)
        pairs += [(vectors, mentions[h], mentions[t]) for h, t in window.entity_pairs.tolist()]
    return rows, make_batch(windows, numpy.cumsum([0, *lengths[:-1]]), rows.device), pairs


def tokens_of(mentions):
    return sorted({token for start, end in mentions for token in range(start, end)})


def full_table(bilinear, vectors):
    """table[i, c, j] = h[i] . L[c] . t[j]"""
    heads, tails = bilinear.head(vectors), bilinear.tail(vectors)
    return torch.einsum("id,cde,je->icj", heads, bilinear.weight, tails)


def literal_score(scorer, vectors, head, tail):
    """The score of each label, with one term of a sum for every path from head to tail."""
    starts, ends = tokens_of(head), tokens_of(tail)
    after_head = [k for k in range(len(vectors)) if k not in starts]
    before_tail = [k for k in range(len(vectors)) if k not in ends]
    anywhere = range(len(vectors))
    if scorer.pool_mentions:
        means = [vectors[start:end].mean(0) for start, end in [*head, *tail]]
        places = range(len(vectors), len(vectors) + len(means))
        starts, ends = places[: len(head)], places[len(head) :]
        vectors = torch.cat([vectors, torch.stack(means)])

    a = full_table(scorer.first.bilinear, vectors)
    score = scorer.bias + torch.stack([a[i, :, j] for i in starts for j in ends]).logsumexp(0)
    if scorer.higher is None:
        return score
    b, composition = full_table(scorer.higher.bilinear, vectors), scorer.higher.composition
    for steps in range(1, scorer.higher.order):
        paths = [
            (i, *chain, j)
            for i, j, chain in product(starts, ends, product(anywhere, repeat=steps))
            if chain[0] in after_head and chain[-1] in before_tail
        ]
        if not paths:
            continue
        paths = torch.tensor(paths)
        hops = [b[paths[:, hop], :, paths[:, hop + 1]] for hop in range(steps + 1)]
        if composition is None:
            terms = sum(hops)
        else:
            types = range(b.shape[1])
            w = composition.view(len(types), len(types), -1)
            first, last = sum(hops[:-1]), hops[-1]
            terms = torch.cat(
                [(first[:, p] + last[:, q])[:, None] + w[p, q] for p in types for q in types]
            )
        score = score + ALPHA * terms.logsumexp(0)
    return score


def assert_equal_to_the_loop(scorer, documents):
    rows, batch, pairs = make_inputs(documents)
    fast = batch.unpadded(scorer(rows, batch).logits)
    slow = torch.stack([literal_score(scorer, *pair) for pair in pairs])
    torch.testing.assert_close(fast, slow)
    inputs, direction = [rows, *scorer.parameters()], torch.randn_like(fast)
    gradients = [
        torch.autograd.grad(scores, inputs, direction, materialize_grads=True)
        for scores in (fast, slow)
    ]
    torch.testing.assert_close(*gradients)
    assert gradients[0][0].any()
    return fast


@every_setting
@pytest.mark.parametrize("pool_mentions", [False, True])
def test_values_and_gradients(settings, pool_mentions):
    assert_equal_to_the_loop(make_scorer(settings | {"pool_mentions": pool_mentions}), DOCUMENTS)


@every_setting
def test_scores_that_overflow_exp(settings):
    scores = assert_equal_to_the_loop(make_scorer(settings, spread=1000.0), DOCUMENTS)
    assert scores.exp().isinf().any()


@every_setting
def test_sums_taken_in_chunks(settings, monkeypatch):
    monkeypatch.setattr(higher_order, "_CHUNK_TERMS", 1)
    assert_equal_to_the_loop(make_scorer(settings), DOCUMENTS)


@pytest.mark.parametrize("seed", range(14))
def test_random_documents(seed):
    chance = random.Random(seed)

    def document():
        length = chance.randint(2, 7)
        spans = [(i, j) for i in range(length) for j in (i + 1, i + 2) if j <= length]
        return length, [chance.sample(spans, chance.randint(1, 3)) for _ in range(3)]

    settings = list(SETTINGS.values())[seed % len(SETTINGS)] | {"pool_mentions": seed % 2 == 0}
    assert_equal_to_the_loop(make_scorer(settings), [document(), document()])


@every_setting
def test_float32_loses_no_large_score(settings, monkeypatch):
    """A product of exponentials would underflow here, even with each row's maximum taken out."""
    scorer = make_scorer(settings, spread=100.0)
    rows, batch, pairs = make_inputs(DOCUMENTS)
    exact = torch.stack([literal_score(scorer, *pair) for pair in pairs])
    monkeypatch.undo()
    scores = batch.unpadded(scorer.float()(rows.float(), batch).logits)
    torch.testing.assert_close(scores, exact.float(), rtol=1e-4, atol=0.05)
    assert torch.autograd.grad(scores.sum(), rows)[0].isfinite().all()


def test_the_papers_model_is_composition_with_a_diagonal_table():
    plain, composed = make_scorer({}), make_scorer({"latent_types": len(LABELS)})
    table = torch.full((len(LABELS),) * 3, -1e4, dtype=torch.float64)
    for label in range(len(LABELS)):
        table[label, label, label] = 0
    composed.load_state_dict(plain.state_dict() | {"higher.composition": table.flatten(0, 1)})
    rows, batch, _ = make_inputs(DOCUMENTS)
    torch.testing.assert_close(*(batch.unpadded(s(rows, batch).logits) for s in (plain, composed)))


@every_setting
def test_evidence_is_the_path_that_carries_the_score(settings):
    # With scores this far apart, a sum is its largest term.
    scorer = make_scorer(settings, spread=1e4)
    rows, batch, pairs = make_inputs([(7, [[(0, 1), (5, 6)], [(2, 4)]]), *DOCUMENTS[1:]])
    evidence = batch.unpadded(scorer(rows, batch).evidence).tolist()
    for (vectors, head, tail), by_label in zip(pairs, evidence, strict=True):
        starts, ends = tokens_of(head), tokens_of(tail)
        a = full_table(scorer.first.bilinear, vectors)
        for label, (i, _, j, _, *chain) in enumerate(by_label):
            assert i in starts and j in ends
            assert a[i, label, j] == a[starts, label][:, ends].max()
            assert len(chain) == settings["order"] - 1
            if chain:
                worth = chain_scores(scorer, vectors, starts, ends, label)
                assert worth.get(tuple(chain), 0) == pytest.approx(max(worth.values(), default=0))
                assert worth or set(chain) == {-1}


def chain_scores(scorer, vectors, starts, ends, label):
    """The best path's score for each chain of context tokens that the rule allows."""
    b = full_table(scorer.higher.bilinear, vectors).detach().numpy()
    composition, scores = scorer.higher.composition, {}
    for chain in product(range(len(vectors)), repeat=scorer.higher.order - 1):
        if chain[0] not in starts and chain[-1] not in ends:
            first = b[starts, :, chain[0]].max(0) + b[chain[:-1], :, chain[1:]].sum(0)
            sums = first[:, None] + b[chain[-1]][:, ends].max(1)
            if composition is None:
                scores[chain] = sums[label, label]
            else:
                scores[chain] = (sums.flatten() + composition[:, label].detach().numpy()).max()
    return scores
