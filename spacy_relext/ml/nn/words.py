"""Word vectors from frozen word pieces and learned, hashed attributes."""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from .batching import take_rows


class WordEmbedding(nn.Module):
    """A word's vector is the sum of what says which word it is, and of its form.

    The first is a projection of its first, mean and last piece vectors, plus a learned row for
    the word. The second is a learned row each for its prefix, suffix and shape. Word dropout
    hides the first. Row 0 of `pieces` is padding.
    """

    def __init__(
        self, *, width: int, rows: int, pieces: int, piece_width: int, word_dropout: float
    ) -> None:
        super().__init__()
        self.word_dropout = word_dropout
        self.pieces: Tensor
        self.register_buffer("pieces", torch.zeros(pieces, piece_width))
        self.project = nn.Linear(3 * piece_width, width, bias=False) if pieces else None
        self.hashed = nn.Parameter(torch.randn(rows, width) * (0.02 if pieces else 0.1))
        self.norm = nn.LayerNorm(width)

    def forward(self, words: Tensor, hashes: Tensor, pieces: Tensor | None) -> Tensor:
        """words (tokens,) indexes the distinct words, which the other two describe.

        hashes (words, 5): two rows for the word, then prefix, suffix and shape.
        pieces (words, n): piece numbers, of which the last column repeats the word's last.
        """
        identity = form = self.hashed.new_zeros(len(hashes), self.hashed.shape[1])
        if len(self.hashed):
            rows = take_rows(self.hashed, hashes)
            identity, form = (part.sum(1) for part in rows.split([2, 3], 1))
        if self.project is not None and pieces is not None:
            mean = embedding_bag(pieces[:, :-1], self.pieces, mode="mean", padding_idx=0)
            ends = take_rows(self.pieces, pieces[:, [0, -1]]).flatten(1)
            identity = identity + self.project(torch.cat([mean, ends], 1))
        vectors = identity + form
        if self.training and self.word_dropout:
            hidden = torch.rand(len(words), device=words.device) < self.word_dropout
            vectors, words = torch.cat([vectors, form]), words + hidden * len(form)
        return take_rows(self.norm(vectors), words)


def reduce_vectors(vectors: Tensor, width: int) -> Tensor:
    """Normalise vectors and keep their `width` principal components, at unit variance overall."""
    vectors = nn.functional.layer_norm(vectors.double(), vectors.shape[1:])
    vectors = vectors - vectors.mean(0)
    _, components = torch.linalg.eigh(vectors.T @ vectors)
    reduced = vectors @ components[:, -width:]
    return (reduced / reduced.std()).float()
