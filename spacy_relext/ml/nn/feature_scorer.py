"""A scorer without an encoder: a small network over counts, and a weight for each context word."""

import torch
from torch import Tensor, nn

from .batching import take_each, take_rows
from .dropout import Dropout
from .hierarchy import Hierarchy
from .pair_network import nearness
from .pairs import PairBatch, PairScores
from .rivalry import KINDS, Rivalry, kinship
from .structure import rival_counts

_ENTITY_NUMBERS, _PAIR_NUMBERS = 7 + KINDS, 9
_AROUND = (-3, -2, -1, 0, 1, 2)
_MIXER = 0x2545F4914F6CDD1D


class FeatureScorer(nn.Module):
    def __init__(
        self,
        *,
        input_width: int,
        types: int,
        labels: int,
        concepts: int,
        width: int,
        buckets: int,
        word_scale: float,
        id_scale: float,
        class_scale: float,
        rivalry: bool,
        namespaces: bool = False,
    ) -> None:
        """Release 0.1.0 saved no `namespaces`: its weights are for ids without them."""
        super().__init__()
        self.namespaces = namespaces
        self.word_scale, self.id_scale, self.class_scale = word_scale, id_scale, class_scale
        self.hierarchy = Hierarchy(concepts) if concepts else None
        self.hidden = nn.Linear(2 * _ENTITY_NUMBERS + _PAIR_NUMBERS, width)
        self.head_type = nn.Parameter(torch.zeros(types, width))
        self.tail_type = nn.Parameter(torch.zeros(types, width))
        self.output = nn.Linear(width, labels)
        nn.init.constant_(self.output.bias, -2.0)
        self.weights = nn.Parameter(torch.zeros(buckets, labels))
        self.rivalry = Rivalry() if rivalry else None
        self.dropout = Dropout()

    def forward(self, rows: Tensor, batch: PairBatch) -> PairScores:
        """The encoder's `rows` are not used."""
        ids = batch.ids if self.namespaces else batch.local_ids
        broader, classes = self.hierarchy(ids) if self.hierarchy else (None, None)
        kin = kinship(batch, broader)
        # Inside a mention, a token stands for its entity's type.
        types = (batch.inside * (batch.types + 1)[..., None]).amax(1)
        words = torch.where(types > 0, types, batch.words) * batch.token_mask
        # In one sentence its words decide. In many, what is known of the entities counts too.
        brevity = (batch.last_sentence[..., None] + 1.0) ** -0.75
        known = self.id_scale * self._known(ids[..., None], 2)
        if classes is not None:
            known = known + self.class_scale * self._known(classes, 8)
        roles = known.lerp(self.word_scale * self._around(words, batch), brevity[..., None])
        logits = take_each(roles[:, :, 0], batch.heads) + take_each(roles[:, :, 1], batch.tails)
        logits = logits + self.word_scale * brevity * self._between(words, batch)
        logits = logits + self._structure(kin, batch)
        return PairScores(self.rivalry(logits, kin, batch) if self.rivalry else logits)

    def _structure(self, kin: Tensor, batch: PairBatch) -> Tensor:
        entities = torch.cat([_entity_numbers(batch), kin[:, 1:].amax(-1).mT], -1)
        head, tail = take_each(entities, batch.heads), take_each(entities, batch.tails)
        hidden = self.hidden(torch.cat([head, tail, _pair_numbers(batch)], -1))
        hidden = hidden + take_rows(self.head_type, batch.types.gather(1, batch.heads))
        hidden = hidden + take_rows(self.tail_type, batch.types.gather(1, batch.tails))
        return self.output(hidden.relu())

    def _known(self, keys: Tensor, kind: int) -> Tensor:
        """Weigh each entity's keys (W, E, K), of which 0 is none, for each role: (W, E, 2, R)."""
        known = (keys != 0)[..., None, None]
        return (self._lookup(keys, kind) * known).sum(2) / known.sum(2).clamp(min=1).sqrt()

    def _around(self, words: Tensor, batch: PairBatch) -> Tensor:
        """Weigh the words on each side of an entity's mentions, for each role: (W, E, 2, R)."""
        steps = words.new_tensor(_AROUND)
        edges = torch.where(steps < 0, batch.starts[..., None], batch.ends[..., None])
        padded = nn.functional.pad(words, (3, 3))
        near = padded.gather(1, (edges + steps + 3).flatten(1)).view_as(edges)
        pairs = near[..., [1, 3]] * _MIXER + near[..., [2, 4]]
        keys = torch.cat([near + (steps < 0), pairs + words.new_tensor([2, 3])], -1)
        entities = batch.owns @ self._lookup(keys, 0).sum(2).flatten(2)
        return (entities / batch.counts.clamp(min=1).sqrt()[..., None]).unflatten(2, (2, -1))

    def _between(self, words: Tensor, batch: PairBatch) -> Tensor:
        """Weigh the words between mentions that share a sentence, for the order they come in."""
        bigrams = nn.functional.pad(words, (1, 0))[:, :-1] * _MIXER + words
        weights = self._lookup(words, 4) + self._lookup(bigrams, 6)
        running = nn.functional.pad(weights.cumsum(1), (0, 0, 0, 0, 1, 0))
        spans = (
            take_each(running, batch.starts)[:, None] - take_each(running, batch.ends)[:, :, None]
        )
        sums = torch.where(
            batch.in_order[..., None], spans[..., 0, :], spans.transpose(1, 2)[..., 1, :]
        )
        counted = ((batch.sentence_gaps == 0) & (batch.token_gaps > 0))[..., None].float()
        scaled = sums * counted / batch.token_gaps.clamp(min=1).sqrt()[..., None]
        totals = batch.sum_over_mention_pairs(torch.cat([scaled, counted], -1))
        return 2 * totals[..., :-1] / totals[..., -1:].clamp(min=1).sqrt()

    def _lookup(self, keys: Tensor, kind: int) -> Tensor:
        """Give (..., 2, R): two weights a key, for the two roles or the two orders."""
        salted = (keys[..., None] * 16 + keys.new_tensor([kind, kind + 1])) * _MIXER
        return self.dropout(take_rows(self.weights, (salted >> 20) % len(self.weights)))


def _entity_numbers(batch: PairBatch) -> Tensor:
    counts, rivals = batch.counts, rival_counts(batch)
    place = (batch.starts / batch.token_mask.sum(1, keepdim=True))[:, None]
    sentences = batch.mention_sentences[:, None]
    numbers = [
        counts.log1p(),
        counts / rivals.amax(-1).clamp(min=1),
        counts / rivals.sum(-1).clamp(min=1),
        (rivals > 0).sum(-1).log1p(),
        (batch.owns * (1 - place)).amax(-1),
        (batch.owns * place).amax(-1),
        (batch.owns * (sentences == 0)).amax(-1),
        (batch.owns * (sentences == batch.last_sentence[..., None])).amax(-1),
    ]
    return torch.stack(numbers, -1)


def _pair_numbers(batch: PairBatch) -> Tensor:
    gaps = torch.stack([batch.token_gaps, batch.sentence_gaps], -1).float()
    least = batch.of_pairs(_least(_least(gaps, batch).transpose(1, 2), batch)).log1p() / 2
    length = batch.last_sentence.log1p()[..., None].expand(*batch.heads.shape, 1) / 2
    return torch.cat([nearness(batch), least, length], -1)


def _least(values: Tensor, batch: PairBatch) -> Tensor:
    """Reduce (W, M, K, C) to (W, E, K, C)."""
    index = batch.owners[..., None, None].expand_as(values)
    empty = values.new_zeros(len(values), batch.entity_count, *values.shape[2:])
    return empty.scatter_reduce(1, index, values, "amin", include_self=False)
