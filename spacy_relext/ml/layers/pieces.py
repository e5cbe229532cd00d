"""Cut documents into windows of word pieces, and align their tokens with those pieces."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import numpy
from spacy.tokens import Doc

from ...doc.plain_tokens import plain_tokens


class PieceBatch(NamedTuple):
    pieces: numpy.ndarray  # (windows, longest): piece numbers, padded
    lengths: list[int]  # of each window
    window_counts: list[int]  # of each document
    places: numpy.ndarray  # each token's pieces in turn, as indices of `pieces.flatten()`
    piece_counts: numpy.ndarray  # of each token


class PieceWindows:
    """Windows hold at most `size` pieces, so nothing is truncated however the words split.

    The windows of a longer document are of equal length. Each also reads a sixteenth of `size`
    on either side as context, and each piece takes its vector from one window only.
    """

    def __init__(self, tokenizer: str, size: int, padding: int) -> None:
        from tokenizers import Tokenizer

        self.tokenizer = Tokenizer.from_str(tokenizer)
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        # A "[SEP]" in a document is text.
        self.tokenizer.encode_special_tokens = True
        sample = self.tokenizer.encode("a")
        words = [place for place, part in enumerate(sample.sequence_ids) if part is not None]
        self.opening, self.closing = sample.ids[: words[0]], sample.ids[words[-1] + 1 :]
        self.room = size - len(self.opening) - len(self.closing)
        self.padding = padding

    def __call__(self, docs: Sequence[Doc]) -> PieceBatch:
        """There must be at least one token. An empty document gets no window."""
        windows: list[list[int]] = []
        window_counts, cells, piece_counts = [], [], []
        for doc in docs:
            first = len(windows)
            if len(doc):
                tokens = plain_tokens(doc)
                encoded = self.tokenizer.encode(tokens.plain.text, add_special_tokens=False)
                own, cell_of_piece = self._cut(encoded.ids)
                pieces, counts = _token_pieces(tokens.offsets, encoded.offsets)
                windows += own
                cells.append(cell_of_piece[pieces] + (first, 0))
                piece_counts.append(counts)
            window_counts.append(len(windows) - first)
        lengths = [len(window) for window in windows]
        padded = numpy.full((len(windows), max(lengths)), self.padding, "int64")
        for row, window in zip(padded, windows, strict=True):
            row[: len(window)] = window
        places = numpy.concatenate(cells) @ (padded.shape[1], 1)
        return PieceBatch(padded, lengths, window_counts, places, numpy.concatenate(piece_counts))

    def _cut(self, pieces: list[int]) -> tuple[list[list[int]], numpy.ndarray]:
        """Give the windows, and the (window, column) of each piece and then of the first mark."""
        margin = self.room // 16
        count = max(ceil((len(pieces) - 2 * margin) / (self.room - 2 * margin)), 1)
        inner = numpy.linspace(margin, len(pieces) - margin, count + 1).astype(int)[1:-1].tolist()
        windows: list[list[int]] = []
        cells = numpy.zeros((len(pieces) + 1, 2), "int64")
        for start, end in zip([0, *inner], [*inner, len(pieces)], strict=True):
            first = max(start - margin, 0)
            cells[start:end, 0] = len(windows)
            cells[start:end, 1] = numpy.arange(start, end) - first + len(self.opening)
            window = [*self.opening, *pieces[first : end + margin], *self.closing]
            windows.append(window or [self.padding])
        return windows, cells


def _token_pieces(
    tokens: numpy.ndarray, offsets: list[tuple[int, int]]
) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Give the pieces that overlap each token in turn, and how many each has.

    A token with none, such as a line break, gets -1: the mark that opens the document.
    """
    starts, ends = tokens.T
    piece_starts, piece_ends = numpy.array(offsets, "int64").reshape(-1, 2).T
    first = piece_ends.searchsorted(starts, "right")
    counts = piece_starts.searchsorted(ends) - first
    first[counts < 1] = -1
    counts = counts.clip(min=1)
    shifts = first - (counts.cumsum() - counts)
    return numpy.arange(counts.sum()) + shifts.repeat(counts), counts
