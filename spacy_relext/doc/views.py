"""What `doc._.relations` gives: typed views over the offsets that a `Doc` stores.

Spans are looked up when asked for, so they stay right after tokens are merged or split.
"""

from dataclasses import dataclass, field
from typing import Any

from spacy.tokens import Doc, Span, Token

from ..records import Entity, Evidence, Offsets


def covering_span(doc: Doc, start: int, end: int, label: str = "", kb_id: str = "") -> Span:
    """Give the whole tokens that cover a stretch of characters; never an empty span."""
    span = doc.char_span(start, end, label, kb_id, alignment_mode="expand")
    if span is not None and len(span):
        return span
    # Only the space after a token belongs to no token.
    return covering_span(doc, start - 1, end - 1, label, kb_id)


@dataclass(frozen=True, eq=False)
class EntityView:
    """An entity of a document. Two views of the same entity are equal."""

    doc: Doc
    index: int
    entity: Entity

    @property
    def label(self) -> str:
        return self.entity.label

    @property
    def id(self) -> str | None:
        """The knowledge-base id."""
        return self.entity.id

    @property
    def offsets(self) -> list[Offsets]:
        """The exact characters of each mention, which may end inside a token."""
        return [(mention.start, mention.end) for mention in self.entity.mentions]

    @property
    def mentions(self) -> list[Span]:
        return [self.span(offsets) for offsets in self.offsets]

    @property
    def text(self) -> str:
        """The first mention's text."""
        if not self.entity.mentions:
            return ""
        start, end = min(self.offsets)
        span = self.span((start, end))
        return span.text_with_ws[max(start - span.start_char, 0) : end - span.start_char]

    def span(self, offsets: Offsets) -> Span:
        return covering_span(self.doc, *offsets, self.label, self.id or "")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, EntityView) and (self.doc, self.index) == (other.doc, other.index)

    def __hash__(self) -> int:
        return self.index

    def __repr__(self) -> str:
        return f"{self.text} [{self.label}{f' {self.id}' if self.id else ''}]"


@dataclass(frozen=True)
class EvidenceView:
    """The two mentions that carried a score, and the `chain` of tokens between them."""

    head: Span
    tail: Span
    chain: tuple[Token, ...]

    @property
    def bridge(self) -> Token | None:
        """The context token that connects the two: the chain's first."""
        return self.chain[0] if self.chain else None


@dataclass(frozen=True)
class RelationView:
    """A relation of a document. Gold relations have no score and no evidence."""

    head: EntityView
    tail: EntityView
    label: str
    score: float | None
    symmetric: bool
    evidence_offsets: Evidence | None
    meta: dict[str, Any] = field(hash=False)

    @property
    def evidence(self) -> EvidenceView | None:
        offsets = self.evidence_offsets
        if offsets is None:
            return None
        chain = tuple(covering_span(self.head.doc, *token)[0] for token in offsets.bridge)
        return EvidenceView(self.head.span(offsets.head), self.tail.span(offsets.tail), chain)

    def __repr__(self) -> str:
        score = "" if self.score is None else f" {self.score:.2f}"
        return f"{self.head} {'<' if self.symmetric else ''}-{self.label}{score}-> {self.tail}"
