"""An output as writers see it: a path or a stream, and somewhere to report to."""

import gzip
import io
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from ...records import Record, Relation
from .report import Cursor, Report
from .source import STANDARD_STREAM

# How formats without a null label say that a pair is unrelated.
NO_RELATION = "no_relation"


class Target(Cursor):
    """One output. `path` is the temporary place where it is made."""

    def __init__(self, name: str, path: Path, report: Report, lang: str) -> None:
        super().__init__(name, report)
        self.path = path
        self.lang = lang

    @contextmanager
    def binary(self) -> Iterator[BinaryIO]:
        with ExitStack() as stack:
            stream: Any = sys.stdout.buffer if self.path == STANDARD_STREAM else None
            stream = stream or stack.enter_context(self.path.open("wb"))
            if self.path.suffix.lower() == ".gz":
                stream = stack.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0))
            yield stream

    @contextmanager
    def text(self) -> Iterator[TextIO]:
        with self.binary() as stream:
            file = io.TextIOWrapper(stream, "utf-8", newline="")
            try:
                yield file
            finally:
                file.detach()

    def cannot_hold(self, record: Record, *features: str) -> None:
        """Report those of the named features that the record uses."""
        entities, relations = record.entities or (), record.relations or ()
        counts = {
            "scores": sum(r.score is not None for r in relations),
            "evidence": sum(r.evidence is not None for r in relations),
            "symmetry": sum(r.symmetric for r in relations),
            "gaps in mentions": sum(bool(m.fragments) for e in entities for m in e.mentions),
            "passages": len(record.passages),
            "the mark of partial annotation": bool(record.partial),
            "the difference between no relations and no annotation": record.relations is None,
            "meta of documents": bool(record.meta),
            "meta of entities": sum(bool(e.meta) for e in entities),
            "meta of relations": sum(bool(r.meta) for r in relations),
        }
        for feature in features:
            self.lost(f"{feature}, which the format cannot hold", count=counts[feature])


def written_label(relation: Relation) -> str:
    return NO_RELATION if relation.label is None else relation.label
