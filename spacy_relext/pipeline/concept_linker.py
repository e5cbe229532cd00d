"""`concept_linker`: gives each mention the id of the concept that it names."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import logger

from ..doc.plain_tokens import plain_tokens
from ..doc.storage import has_given_entities, to_record
from ..doc.views import covering_span
from ..linking.linker import Linker, gold_ids
from ..linking.table import read_names
from ..records.errors import RelextError
from ..records.ids import join_ids

_FILE = "names.msgpack"


class ConceptLinker(Pipe):
    """Sets `kb_id` on `doc.ents`, or on the span group `spans_key`.

    A name that is not known gets the likeliest id only if that has `threshold` probability.
    Ids that earlier components set stay, unless `overwrite` is on.
    """

    def __init__(
        self,
        name: str = "concept_linker",
        *,
        threshold: float = 0.3,
        spans_key: str | None = None,
        overwrite: bool = False,
    ) -> None:
        if not 0 <= threshold <= 1:
            raise RelextError(f"The linker's threshold is a probability, not {threshold}.")
        self.name = name
        self.threshold = threshold
        self.spans_key = spans_key
        self.overwrite = overwrite
        self._linker: Linker | None = None

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        names: Any = None,
    ) -> None:
        """Learn from the examples' ids, and from `names`: a TSV or CSV file, or its rows."""
        table = [] if names is None else read_names(names)
        records = [to_record(example.reference) for example in (get_examples or list)()]
        if not table and not any(map(gold_ids, records)):
            logger.warning(
                f"'{self.name}' will set no ids: no training entity has one, and there "
                f"is no table. Set `names` in [initialize.components.{self.name}]."
            )
        table_labels = {name.label.casefold() for name in table}
        labels = {entity.label.casefold() for record in records for entity in record.entities or ()}
        if table and labels and not table_labels & {"", *labels}:
            raise RelextError(
                f"The table's entity types, {sorted(table_labels)[:10]}, are none of the training "
                f"data's, {sorted(labels)}. Rename them, or leave the type column out."
            )
        self._linker = Linker.build(table, records)

    def __call__(self, doc: Doc) -> Doc:
        if self._linker is None:
            raise RelextError(
                f"'{self.name}' has no names yet: train the pipeline, or call "
                f"nlp.get_pipe('{self.name}').initialize(names=...)."
            )
        spans = [] if has_given_entities(doc) else self._spans(doc)
        if not spans:
            return doc
        plain = plain_tokens(doc).plain
        places = plain.to_plain([(span.start_char, span.end_char) for span in spans]).tolist()
        mentions = [(s, e, span.label_) for (s, e), span in zip(places, spans, strict=True)]
        ids = self._linker.link(plain.text, mentions, self.threshold)
        for span, kb_id in zip(spans, ids, strict=True):
            if self.overwrite or not span.kb_id:
                span.kb_id = key = doc.vocab.strings.add(kb_id)
                for token in span if self.spans_key is None else ():
                    token.ent_kb_id = key
        if self.spans_key is not None:
            for index, span in enumerate(spans):
                doc.spans[self.spans_key][index] = span
        return doc

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        """Score the mentions that were found and have a gold id.

        `link_acc` is the share with the right id, and `link_p` that share of those with any.
        """
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for example in examples:
            doc = example.predicted
            if has_given_entities(doc):
                continue
            found = {(span.start, span.end, span.label_): span.kb_id_ for span in self._spans(doc)}
            for (start, end, label), kb_id in gold_ids(to_record(example.reference)).items():
                span = covering_span(doc, start, end)
                if (guess := found.get((span.start, span.end, label))) is not None:
                    counts[label].update(
                        all=1, linked=bool(guess), right=join_ids([guess]) == kb_id
                    )
        total = _shares(sum(counts.values(), Counter()))
        per_type = {label: _shares(count) for label, count in counts.items()}
        return {"link_acc": total["acc"], "link_p": total["p"], "link_per_type": per_type or None}

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self._linker.to_bytes() if self._linker else b""

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> ConceptLinker:
        self._linker = Linker.from_bytes(data) if data else None
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        Path(path, _FILE).write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> ConceptLinker:
        return self.from_bytes(Path(path, _FILE).read_bytes())

    def _spans(self, doc: Doc) -> list[Span]:
        return list(doc.ents if self.spans_key is None else doc.spans.get(self.spans_key, ()))


def _shares(count: Counter[str]) -> dict[str, float | None]:
    return {
        name: count["right"] / count[total] if count[total] else None
        for name, total in (("acc", "all"), ("p", "linked"))
    }


def make_concept_linker(
    nlp: Language, name: str, threshold: float, spans_key: str | None, overwrite: bool
) -> ConceptLinker:
    return ConceptLinker(name, threshold=threshold, spans_key=spans_key, overwrite=overwrite)


for _factory in ("relext_linker", "concept_linker"):
    if not Language.has_factory(_factory):
        Language.factory(
            _factory,
            assigns=["token.ent_kb_id"],
            default_config={"threshold": 0.3, "spans_key": None, "overwrite": False},
            default_score_weights={"link_acc": 0.0, "link_p": None, "link_per_type": None},
            func=make_concept_linker,
        )
