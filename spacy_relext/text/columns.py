"""Rows of names and figures, lined up for a terminal."""

import sys
from collections.abc import Sequence

import wasabi


def text_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """The first column stands to the left, and the others to the right."""
    aligns = ["l", *"r" * (len(header) - 1)]
    table = wasabi.table(rows, header, divider=True, aligns=aligns, max_col=sys.maxsize)  # type: ignore[arg-type]
    return "\n".join(line.rstrip() for line in table.strip("\n").split("\n"))
