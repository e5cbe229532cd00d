"""The `relation_extractor` component: group, propose, score, decide."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from itertools import accumulate, islice, pairwise
from pathlib import Path
from typing import Any

import numpy
import srsly
import torch
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Optimizer, set_dropout_rate
from torch import Tensor

from ..doc.plain_tokens import plain_tokens
from ..doc.predictions import store_predictions
from ..doc.storage import has_given_entities, to_record
from ..ml.layers.relation_model import RelationModel
from ..ml.layers.threads import few_threads
from ..ml.nn.decisions import log_odds
from ..records import Entity, Record, Relation
from ..records.errors import RelextError
from ..relations.candidates import Proposer, Window
from ..relations.gold_targets import Targets, gold_targets, unreachable
from ..relations.label_scheme import LabelScheme
from ..relations.thresholding import (
    DEFAULT_THRESHOLD,
    Calibration,
    ScoredWindow,
    decide,
    reverse_rows,
)
from ..relations.token_layout import lay_out
from ..training.checkpoints import end_on_a_checkpoint
from ..training.checks import check_annotation, check_reach
from ..training.loss import relation_loss
from .entities import EntitySource
from .listening import require_encoder_output

SAVED_VERSION = 1

Prediction = tuple[list[Entity], list[Relation]]


class RelationExtractor(TrainablePipe):
    """Finds relations between a document's entities, and sets `doc._.relations`."""

    def __init__(
        self,
        vocab: Vocab,
        model: RelationModel,
        name: str,
        *,
        source: EntitySource,
        proposer: Proposer,
        threshold: float | Mapping[str, float] | None,
        symmetric: Sequence[str],
        exclusive: bool,
        rare_label_boost: float,
        scorer: Callable | None,
    ) -> None:
        self.vocab, self.model, self.name, self.scorer = vocab, model, name, scorer
        self.source, self.proposer = source, proposer
        self.threshold = threshold
        self.declared_symmetric = symmetric
        self.exclusive = exclusive
        self.rare_label_boost = rare_label_boost
        self.cfg: dict[str, Any] = {"version": SAVED_VERSION, "calibrations": {}}
        self.scheme = LabelScheme()
        self.updates = 0  # Since it was made or loaded.

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.scheme.labels)

    @property
    def symmetric_labels(self) -> tuple[str, ...]:
        return tuple(self.scheme.symmetric)

    @property
    def entity_types(self) -> tuple[str, ...]:
        return tuple(self.scheme.types)

    @property
    def usual_labels(self) -> dict[tuple[str, str], tuple[str, int]]:
        """For each head and tail type, the commonest label that joins them, and its count."""
        counts, names = (
            dict(zip(self.labels, self.scheme.counts, strict=True)),
            self.source.type_map,
        )
        return {
            (head, tail): (label, counts[label])
            for first, label, second in sorted(self.scheme.triples, key=lambda t: counts[t[1]])
            for head in (first, *(theirs for theirs in names if names[theirs] == first))
            for tail in (second, *(theirs for theirs in names if names[theirs] == second))
        }

    @property
    def label_data(self) -> dict[str, Any]:
        """What `spacy init labels` saves, and `initialize` takes as `labels`."""
        return asdict(self.scheme)

    def add_label(self, label: str) -> int:
        """Name a label before `initialize`. It is predicted only if the data has examples."""
        if label in self.labels:
            return 0
        if self.scheme.types:
            raise RelextError("To add a label to a trained extractor, `extend` it with examples.")
        self._set_scheme(LabelScheme([*self.labels, label], [*self.scheme.counts, 0]))
        return 1

    def calibration(self, given_entities: bool) -> Calibration:
        """The calibration fitted for given or for predicted entities, or else the other."""
        fitted = self.cfg["calibrations"]
        wanted, other = ("given", "predicted") if given_entities else ("predicted", "given")
        return Calibration(**fitted.get(wanted, fitted.get(other, {})))

    def set_calibration(self, given_entities: bool, calibration: Calibration) -> None:
        self.cfg["calibrations"]["given" if given_entities else "predicted"] = asdict(calibration)

    def thresholds(self, given_entities: bool = False) -> dict[str, float]:
        """The least score of each label: the user's `threshold`, or else the fitted one."""
        chosen = {} if self.threshold is None else self.threshold
        if not isinstance(chosen, Mapping):
            chosen = dict.fromkeys(self.labels, chosen)
        if chosen.keys() - self.labels or not all(0 <= value <= 1 for value in chosen.values()):
            raise RelextError(
                f"`threshold` is {self.threshold}, but must be a number from 0 to 1, or map some "
                f"of the labels {', '.join(self.labels)} to one."
            )
        fitted = self.calibration(given_entities).thresholds
        return dict.fromkeys(self.labels, DEFAULT_THRESHOLD) | fitted | dict(chosen)

    def propose(self, doc: Doc, entities: list[Entity]) -> list[Window]:
        """Give the windows of a document that have candidates."""
        numbers = self.source.type_numbers(self.scheme, {entity.label for entity in entities})
        return self.proposer(lay_out(doc, entities, numbers), self.scheme)

    @few_threads()
    def predict(self, docs: Iterable[Doc]) -> list[Prediction]:
        if not self.scheme.types:
            raise RelextError(f"'{self.name}' is untrained: train it, or load a trained pipeline.")
        proposals = []
        for doc in docs:
            entities = self.source.entities(doc, self.scheme)
            proposals.append((doc, entities, self.propose(doc, entities)))
        busy = [doc for doc, _, windows in proposals if windows]
        scored = iter(self._score(busy, [w for _, _, windows in proposals for w in windows]))
        rules = {
            given: (self.calibration(given), self.thresholds(given)) for given in (True, False)
        }
        predictions = []
        for doc, entities, windows in proposals:
            own, rule = list(islice(scored, len(windows))), rules[has_given_entities(doc)]
            predictions.append((entities, decide(own, self.scheme, *rule, self.exclusive)))
        return predictions

    def set_annotations(self, docs: Iterable[Doc], predictions: list[Prediction]) -> None:
        for doc, (entities, relations) in zip(docs, predictions, strict=True):
            store_predictions(doc, self.name, entities, relations)

    @few_threads()
    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from the gold entities' pairs, whatever entities the pipeline itself would find."""
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        self.updates += 1
        examples = list(examples)
        validate_examples(examples, "RelationExtractor.update")
        if not any(len(example.predicted) for example in examples):
            return losses
        windows, targets = self._lessons(examples)
        set_dropout_rate(self.model, drop)
        scored, backprop = self.model.begin_update(([eg.predicted for eg in examples], windows))
        loss, gradient = self._loss(scored.logits, windows, targets)
        backprop(gradient)  # type: ignore[arg-type]
        if sgd not in (None, False):
            self.finish_update(sgd)
        losses[self.name] += loss
        return losses

    def get_loss(self, examples: Iterable[Example], scores: Tensor) -> tuple[float, Tensor]:
        """`scores` are the model's logits for the examples' gold candidates."""
        return self._loss(scores, *self._lessons(examples))

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        return self.scorer(examples, symmetric=self.symmetric_labels) if self.scorer else {}

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: dict[str, Any] | None = None,
    ) -> None:
        """Learn the labels and the types that each joins, and make fresh weights."""
        validate_get_examples(get_examples, "RelationExtractor.initialize")
        examples = list(get_examples())
        named = LabelScheme() if self.scheme.types else self.scheme
        known = LabelScheme(**labels) if labels else named
        self._learn_scheme(replace(known, counts=[0] * len(known.labels)), examples)
        self.cfg["calibrations"] = {}
        if nlp is not None:
            end_on_a_checkpoint(nlp, examples)
        sample = [example.predicted for example in examples if len(example.predicted)][:10]
        self.model.initialize(X=(sample, []), Y=self._sizes())  # type: ignore[arg-type]

    def extend(self, examples: Iterable[Example]) -> None:
        """Make room for the new labels and entity types of these examples, keeping all weights."""
        self._learn_scheme(self.scheme, list(examples))
        self.model.attrs["resize"](self.model, **self._sizes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> RelationExtractor:
        if "cfg" not in exclude:
            self._load_cfg(srsly.read_json(Path(path) / "cfg"))
        return super().from_disk(Path(path), exclude=exclude)

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> RelationExtractor:
        if "cfg" not in exclude:
            self._load_cfg(srsly.json_loads(srsly.msgpack_loads(data)["cfg"]))
        return super().from_bytes(data, exclude=exclude)

    def _load_cfg(self, cfg: dict[str, Any]) -> None:
        if cfg.get("version") != SAVED_VERSION:
            raise RelextError(
                f"'{self.name}' was saved in format {cfg.get('version')} by spacy-relext "
                f"{cfg.get('release')}, and this release reads format {SAVED_VERSION}. Install "
                "that release or a later one."
            )
        self.scheme = LabelScheme(**cfg.get("scheme", {}))

    def _set_scheme(self, scheme: LabelScheme) -> None:
        from importlib.metadata import version

        self.scheme = scheme
        self.cfg |= {"scheme": asdict(scheme), "release": version("spacy-relext")}

    def _learn_scheme(self, known: LabelScheme, examples: list[Example]) -> None:
        records = [_gold_record(example) for example in examples]
        scheme = known.extended(records, self.declared_symmetric)
        check_annotation(records, scheme, self.declared_symmetric)
        self._set_scheme(scheme)
        missed = sum(
            len(unreachable(record, self._gold_windows(example, record), scheme))
            for example, record in zip(examples, records, strict=True)
        )
        check_reach(missed, sum(len(record.positive_relations()) for record in records))

    def _sizes(self) -> dict[str, int]:
        return {"types": len(self.scheme.types), "labels": len(self.labels)}

    def _gold_windows(self, example: Example, record: Record) -> list[Window]:
        if record.relations is None:
            return []
        return self.propose(example.predicted, record.entities or [])

    def _lessons(self, examples: Iterable[Example]) -> tuple[list[Window], list[Targets]]:
        """Give the windows of the gold entities in which some answer is known."""
        windows, targets = [], []
        for example in examples:
            record = _gold_record(example)
            for window in self._gold_windows(example, record):
                target = gold_targets(record, window, self.scheme)
                if target.known.any():
                    windows.append(window)
                    targets.append(target)
        return windows, targets

    def _loss(
        self, logits: Tensor, windows: list[Window], targets: list[Targets]
    ) -> tuple[float, Tensor]:
        options: Any = {"exclusive": self.exclusive, "rare_label_boost": self.rare_label_boost}
        return relation_loss(logits, windows, targets, self.scheme, **options)

    def _score(self, docs: list[Doc], windows: list[Window]) -> list[ScoredWindow]:
        if not windows:
            return []
        require_encoder_output(self.name, self.model, docs)
        scored = self.model.predict((docs, windows))
        allowed = torch.from_numpy(numpy.concatenate([window.allowed for window in windows]))
        reverse = torch.from_numpy(reverse_rows(windows)) if self.exclusive else None
        odds = log_odds(scored.combined.cpu(), allowed, reverse).numpy()
        places = None if scored.evidence is None else scored.evidence.cpu().numpy()
        bounds = pairwise(accumulate((len(window.pairs) for window in windows), initial=0))
        return [
            ScoredWindow(window, odds[start:end], None if places is None else places[start:end])
            for window, (start, end) in zip(windows, bounds, strict=True)
        ]


def extractors(nlp: Language) -> list[RelationExtractor]:
    """A pipeline's relation extractors, the disabled ones too."""
    return [pipe for _, pipe in nlp.components if isinstance(pipe, RelationExtractor)]


def _gold_record(example: Example) -> Record:
    record = to_record(example.reference)
    if record.relations is not None and plain_tokens(example.predicted).original != record.text:
        raise RelextError(
            f"An example's two documents differ in text ('{record.text[:40]}...'), so the gold "
            "offsets do not fit. Turn off `gold_preproc` and augmenters."
        )
    return record
