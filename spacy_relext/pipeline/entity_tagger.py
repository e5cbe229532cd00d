"""`relext_tagger`: finds entities with a CRF, and sets `doc.ents`."""

from collections.abc import Callable, Iterable
from itertools import filterfalse, islice
from typing import Any

import numpy
from spacy.attrs import ENT_IOB, IS_SPACE, ORTH
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.util import filter_spans
from spacy.vocab import Vocab
from thinc.api import Optimizer, set_dropout_rate, to_numpy

from ..doc.plain_tokens import plain_array, plain_tokens
from ..doc.storage import SPANS_KEY, has_given_entities
from ..doc.views import covering_span
from ..linking.gazetteer import Gazetteer
from ..linking.table import read_names
from ..ml.layers.tagger import TaggerModel, TagScores, grow_tagger, start_tagger
from ..ml.nn import crf
from ..records.errors import RelextError
from .listening import require_encoder_output
from .recipes import WORD_VECTORS, tagger_model

# Values of `Token.ent_iob`.
_UNKNOWN, _INSIDE, _BEGIN = 0, 1, 3
_TOKENS_AT_ONCE = 8192

type Levels = list[list[crf.TaggedSpan]]


class EntityTagger(TrainablePipe):
    """Entities that earlier components set are kept, and given entities are left alone.

    A model with `nesting` tags the text once for each level, from the outside in. `doc.ents` gets
    the first level, and the span group `key` all of them.
    """

    def __init__(
        self,
        vocab: Vocab,
        model: TaggerModel,
        name: str = "ner",
        *,
        spans_key: str | None = None,
        learn_from_partial: bool = True,
        scorer: Callable[..., dict[str, Any]] | None = None,
    ) -> None:
        self.vocab = vocab
        self.model = model
        self.name = name
        self.key = spans_key
        self.nesting: int = model.attrs.get("nesting", 1)
        if self.nesting > 1 and not spans_key:
            raise RelextError(f"'{name}' finds nested mentions, so it needs a `spans_key`.")
        self.learn_from_partial = learn_from_partial
        self.scorer = scorer or score_entities
        self.cfg: dict[str, Any] = {"labels": []}

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    @property
    def label_data(self) -> list[str]:
        return list(self.labels)

    def add_label(self, label: str) -> int:
        """Add an entity type, before or after training. Give 1 if it is new."""
        if not isinstance(label, str) or not label:
            raise RelextError(f"An entity type is a string that is not empty, not {label!r}.")
        if label in self.labels:
            return 0
        self.cfg["labels"] = [*self.labels, label]
        self.vocab.strings.add(label)
        grow_tagger(self.model, crf.tag_count(len(self.labels)))
        return 1

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
        names: Any = None,
    ) -> None:
        """Start afresh. `names` is a table of names, as for the concept linker."""
        validate_get_examples(get_examples, "EntityTagger.initialize")
        if labels is None:
            references = (eg.reference for eg in get_examples() if self._teaches(eg))
            labels = sorted({span.label_ for doc in references for span in self._mentions(doc)})
        for label in labels:
            self.add_label(label)
        if not self.labels:
            raise RelextError(
                f"'{self.name}' has nothing to learn: no training document has an entity."
            )
        sample = [example.predicted for example in islice(get_examples(), 10)]
        gazetteer = Gazetteer.build([] if names is None else read_names(names))
        start_tagger(self.model, sample, crf.tag_count(len(self.labels)), gazetteer)

    def predict(self, docs: Iterable[Doc]) -> list[Levels | None]:
        """Give each document's new entities, or None if its entities were given."""
        docs = list(docs)
        found: list[Levels | None] = [None] * len(docs)
        wanted = [i for i, doc in enumerate(docs) if not has_given_entities(doc)]
        for index in wanted:
            found[index] = [[]]
        wanted = [index for index in wanted if len(plain_tokens(docs[index]).kept)]
        for part in _parts(wanted, [len(docs[index]) for index in wanted]):
            for index, spans in zip(part, self._tag([docs[index] for index in part]), strict=True):
                found[index] = spans
        return found

    def set_annotations(self, docs: Iterable[Doc], found: list[Levels | None]) -> None:
        labels = self.labels
        for doc, levels in zip(docs, found, strict=True):
            if levels is None:
                continue
            entities = [Span(doc, start, end, labels[label]) for start, end, label in levels[0]]
            if doc.has_annotation(ENT_IOB):
                unknown = [doc[t.i : t.i + 1] for t in doc if t.ent_iob == _UNKNOWN]
                doc.set_ents([], outside=unknown, default="unmodified")
                doc.set_ents(entities, default="unmodified")
            else:
                doc.set_ents(entities, default="outside")
            if self.key:
                inner = sorted({span for level in levels[1:] for span in level} - set(levels[0]))
                doc.spans[self.key] = [
                    *doc.ents,
                    *(Span(doc, s, e, labels[n]) for s, e, n in inner),
                ]

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        examples = list(examples)
        validate_examples(examples, "EntityTagger.update")
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        if not examples:
            return losses
        set_dropout_rate(self.model, drop)
        chosen = [index for index, example in enumerate(examples) if self._teaches(example)]
        # Even with none chosen: a shared encoder waits for every listener's gradient.
        scores, backprop = self.model.begin_update(([eg.predicted for eg in examples], chosen))
        loss, gradients = self.get_loss([examples[index] for index in chosen], scores)
        backprop(gradients)
        if sgd not in (None, False):
            self.finish_update(sgd)
        losses[self.name] += loss
        return losses

    def get_loss(self, examples: Iterable[Example], scores: TagScores) -> tuple[float, TagScores]:
        """Give the negative log-likelihood, and its gradient for the mean document."""
        gold = [self._gold_tags(example) for example in examples]
        if not gold:
            return 0.0, scores
        allowed = [levels[level] for level in range(self.nesting) for levels in gold]
        loss, *gradients = crf.loss_and_gradients(
            to_numpy(scores[0]),
            to_numpy(scores[1]),
            [*map(len, allowed)],
            numpy.concatenate(allowed),
        )
        d_emissions, d_transitions = (
            self.model.ops.asarray2f((gradient / len(gold)).astype("float32"))
            for gradient in gradients
        )
        return loss, (d_emissions, d_transitions)

    def _teaches(self, example: Example) -> bool:
        annotated = example.reference.has_annotation(
            ENT_IOB, require_complete=not self.learn_from_partial
        )
        return annotated and len(plain_tokens(example.predicted).kept) > 0

    def _tag(self, docs: list[Doc]) -> list[Levels]:
        require_encoder_output(self.name, self.model, docs)
        emissions, transitions = map(to_numpy, self.model.predict((docs, list(range(len(docs))))))
        kept = {doc: plain_tokens(doc).kept for doc in docs}
        iob = numpy.concatenate([doc.to_array(ENT_IOB)[kept[doc]] for doc in docs])
        is_space = numpy.concatenate([plain_array(doc, [IS_SPACE])[kept[doc], 0] for doc in docs])
        all_tags = numpy.arange(len(transitions))
        allowed = numpy.ones((len(iob), len(all_tags)), bool)
        # A line break may lie inside a mention, but not at its edge.
        allowed[is_space == 1] = crf.has_role(all_tags, crf.INSIDE, crf.INSIDE)
        allowed[(iob == _BEGIN) | (iob == _INSIDE)] = False
        allowed[:, crf.OUTSIDE] = True
        lengths = [len(kept[doc]) for doc in docs] * self.nesting
        tags = crf.viterbi(emissions, transitions, lengths, numpy.tile(allowed, (self.nesting, 1)))
        parts = numpy.split(tags, numpy.cumsum(lengths)[:-1])
        return [
            [
                [
                    (int(tokens[s]), int(tokens[e - 1]) + 1, label)
                    for s, e, label in crf.spans_of(own)
                ]
                for own in parts[index :: len(docs)]
            ]
            for index, tokens in enumerate(kept[doc] for doc in docs)
        ]

    def _mentions(self, reference: Doc) -> Iterable[Span]:
        return reference.spans.get(SPANS_KEY, reference.ents) if self.key else reference.ents

    def _gold_tags(self, example: Example) -> list[numpy.ndarray]:
        """Give, for each level, the tags (tokens, tags) that the annotation leaves possible."""
        predicted, reference = example.predicted, example.reference
        if numpy.array_equal(predicted.to_array(ORTH), reference.to_array(ORTH)):
            entities, unknown = list(reference.ents), reference.to_array(ENT_IOB) == _UNKNOWN
        else:
            entities, aligned = example.get_aligned_ents_and_ner()
            unknown = numpy.array([tag in (None, "-") for tag in aligned])
        if self.key:
            mentions = self._mentions(reference)
            entities = [
                covering_span(predicted, m.start_char, m.end_char, m.label_) for m in mentions
            ]
        numbers = {label: number for number, label in enumerate(self.labels)}
        if new := sorted({span.label_ for span in entities} - numbers.keys()):
            raise RelextError(
                f"'{self.name}' does not have the entity types {new}: add each with add_label."
            )
        kept, levels = plain_tokens(predicted).kept, []
        for _ in range(self.nesting):
            outermost = filter_spans(entities)
            entities = list(filterfalse(set(outermost).__contains__, entities))
            places = kept.searchsorted([[span.start, span.end] for span in outermost]).tolist()
            spans = [
                (s, e, numbers[span.label_])
                for (s, e), span in zip(places, outermost, strict=True)
                if s < e
            ]
            tags = crf.tags_of(spans, len(kept))[:, None]
            levels.append((tags == numpy.arange(crf.tag_count(len(numbers)))) | unknown[kept, None])
        return levels


def score_entities(examples: Iterable[Example], **_: Any) -> dict[str, Any]:
    """spaCy's `ents_p`, `ents_r`, `ents_f` and `ents_per_type`, where entities were not given."""
    return get_ner_prf([eg for eg in examples if not has_given_entities(eg.predicted)])


def _parts(indices: list[int], lengths: list[int]) -> Iterable[list[int]]:
    """Cut a batch so that memory does not grow with its size."""
    part: list[int] = []
    tokens = 0
    for index, length in zip(indices, lengths, strict=True):
        if part and tokens + length > _TOKENS_AT_ONCE:
            yield part
            part, tokens = [], 0
        part.append(index)
        tokens += length
    if part:
        yield part


@Language.factory(
    "relext_tagger",
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
    default_config={
        "model": tagger_model(WORD_VECTORS),
        "spans_key": None,
        "learn_from_partial": True,
        "scorer": None,
    },
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_entity_tagger(
    nlp: Language,
    name: str,
    model: TaggerModel,
    spans_key: str | None,
    learn_from_partial: bool,
    scorer: Callable | None,
) -> EntityTagger:
    return EntityTagger(
        nlp.vocab,
        model,
        name,
        spans_key=spans_key,
        learn_from_partial=learn_from_partial,
        scorer=scorer,
    )
