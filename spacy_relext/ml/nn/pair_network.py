"""A vector for each pair, and attention between the pairs of a window."""

import torch
from torch import Tensor, nn

from .attention import SelfAttention
from .between import Between
from .dropout import Dropout
from .first_order import FirstOrderScores
from .pairs import PairBatch


class PairNetwork(nn.Module):
    """One hidden layer over a pair's entities, context and distances; its output corrects s1."""

    def __init__(
        self, *, input_width: int, width: int, labels: int, attention_blocks: int, between: bool
    ) -> None:
        super().__init__()
        self.from_vectors = nn.Linear(4 * input_width, width)
        self.from_nearness = nn.Linear(6, width, bias=False)
        self.from_scores = nn.Linear(labels, width, bias=False)
        self.between = Between(input_width=input_width, width=width) if between else None
        self.blocks = nn.ModuleList(_PairAttention(width) for _ in range(attention_blocks))
        self.dropout = Dropout()
        self.output = nn.Linear(width, labels)

    def forward(
        self,
        tokens: Tensor,
        mentions: Tensor,
        context: Tensor | None,
        first: FirstOrderScores,
        batch: PairBatch,
    ) -> Tensor:
        """tokens, mentions and context are (W, N or M or P, input width). Gives (W, P, R)."""
        head = first.head_shares.logsumexp(2).softmax(-1) @ mentions
        tail = first.tail_shares.logsumexp(2).softmax(-1) @ mentions
        context = torch.zeros_like(head) if context is None else context
        vectors = self.dropout(torch.cat([head, tail, head * tail, context], -1))
        pairs = self.from_vectors(vectors) + self.from_nearness(nearness(batch))
        if self.between is not None:
            pairs = pairs + self.between(tokens, batch)
        # A padding pair's score may be MASKED, which is large enough to break into attention.
        pairs = (pairs + self.from_scores(first.scores * batch.pair_mask[..., None])).relu()
        for block in self.blocks:
            pairs = block(pairs, batch)
        return self.output(self.dropout(pairs))


class _PairAttention(nn.Module):
    """Lets pairs compete. It knows which pairs share an entity, and nothing of their order."""

    def __init__(self, width: int, heads: int = 4) -> None:
        super().__init__()
        self.attention = SelfAttention(width=width, heads=heads)
        # Heads start out looking at: the same head entity, the same tail, either, and all pairs.
        self.sharing = nn.Parameter(torch.tensor([[3.0, 0, 2, 0], [0, 3, 2, 0]])[:, :, None, None])
        self.feed_forward = nn.Sequential(
            nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2))
        self.dropout = Dropout()

    def forward(self, pairs: Tensor, batch: PairBatch) -> Tensor:
        def bias(rows: slice) -> Tensor:
            same_head, same_tail = (
                (entities[:, None, rows, None] == entities[:, None, None]).to(pairs.dtype)
                for entities in (batch.heads, batch.tails)
            )
            return torch.addcmul(same_head * self.sharing[0], same_tail, self.sharing[1])

        mixed = self.norms[0](pairs + self.dropout(self.attention(pairs, batch.pair_mask, bias)))
        return self.norms[1](mixed + self.dropout(self.feed_forward(mixed)))


def nearness(batch: PairBatch) -> Tensor:
    """(W, P, 6): log counts of a pair's mention pairs, in all and at several short distances."""
    together = batch.sentence_gaps == 0
    kinds = [
        torch.ones_like(together),
        together & batch.in_order,
        together & ~batch.in_order,
        together & (batch.token_gaps <= 3),
        together & (batch.mention_sentences == 0)[:, None],
        batch.sentence_gaps == 1,
    ]
    return batch.sum_over_mention_pairs(torch.stack(kinds, -1).float()).log1p()
