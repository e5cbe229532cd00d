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
_UNANNOTATED = "the difference between no relations and no annotation"


class Target(Cursor):
    """One output. `path` is the temporary place where it is made."""

    def __init__(self, name: str, path: Path, report: Report, lang: str) -> None:
        super().__init__(name, report)
        self.path = path
        self.lang = lang
        #: The texts of files to write beside the output, by the ending that replaces its suffix.
        self.beside: dict[str, str] = {}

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

    def cannot_hold(self, record: Record, features: str) -> None:
        """Report those of the features, named with spaces between, that the record uses."""
        entities, relations = record.entities or (), record.relations or ()
        uses = {
            "scores": ("scores", sum(r.score is not None for r in relations)),
            "evidence": ("evidence", sum(r.evidence is not None for r in relations)),
            "symmetry": ("symmetry", sum(r.symmetric for r in relations)),
            "gaps": ("gaps in mentions", sum(bool(m.fragments) for _, m in record.mentions())),
            "passages": ("passages", len(record.passages)),
            "partial": ("the mark of partial annotation", bool(record.partial)),
            "unannotated": (_UNANNOTATED, record.relations is None),
            "meta": ("meta of documents", bool(record.meta)),
            "entity_meta": ("meta of entities", sum(bool(e.meta) for e in entities)),
            "relation_meta": ("meta of relations", sum(bool(r.meta) for r in relations)),
        }
        for name, count in map(uses.__getitem__, features.split()):
            self.lost(f"{name}, which the format cannot hold", count=count)


def written_label(relation: Relation) -> str:
    return NO_RELATION if relation.label is None else relation.label
