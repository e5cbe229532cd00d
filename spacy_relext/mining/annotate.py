"""Run a pipeline over records in flat memory, setting aside those that it cannot take."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager

from spacy.language import Language
from spacy.tokenizer import Tokenizer

from ..doc.storage import input_doc, to_record
from ..formats import BrokenRecord, Place
from ..pipeline.relation_extractor import RelationExtractor
from ..records import Record
from ..records.errors import RecordError, RelextError
from .batches import BATCH_SIZE, Item, batched

# Inside a memory zone spaCy caches no tokenisation and forgets every new word. Texts run outside
# one until this many words are known, so that the common ones stay cached for the whole stream.
_CACHED_WORDS = 100_000


def extract_records(
    nlp: Language,
    records: Iterable[Record | str],
    *,
    given_entities: bool = False,
    threshold: float | None = None,
    batch_size: int = BATCH_SIZE,
    on_error: Callable[[BrokenRecord], None] | None = None,
) -> Iterator[Record]:
    """Yield each record or text as a record with its entities and relations, in order.

    Memory stays flat however long the stream is. A record that the pipeline refuses raises
    `RecordError`, or goes to `on_error` and is left out. `threshold` is the least score of a
    relation, in place of the pipeline's own thresholds.
    """
    annotator = Annotator(nlp, given_entities, threshold)
    whole = (Record(record) if isinstance(record, str) else record for record in records)
    items = (Item(Place(f"record {n}", document=r.id), n, r) for n, r in enumerate(whole, 1))
    for batch in batched(items, batch_size):
        for result in annotator(batch):
            if isinstance(result, Item):
                yield result.record
            elif on_error:
                on_error(result)
            else:
                raise RecordError(str(result))


class Annotator:
    """The batch function that every way of running shares."""

    def __init__(self, nlp: Language, given_entities: bool, threshold: float | None) -> None:
        self.nlp, self.given_entities, self.threshold = nlp, given_entities, threshold
        self.extractors = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, RelationExtractor)]
        if threshold is not None and not 0 <= threshold <= 1:
            raise RelextError(f"The threshold must be from 0 to 1, not {threshold}.")
        if threshold is not None and not self.extractors:
            raise RelextError("The pipeline has no relation extractor that takes a threshold.")
        if isinstance(nlp.tokenizer, Tokenizer):
            nlp.tokenizer.max_cache_size = max(nlp.tokenizer.max_cache_size, _CACHED_WORDS)
        if self._trial().relations is None:
            raise RelextError(
                "The pipeline has no relation extractor. Its components are: "
                f"{', '.join(nlp.pipe_names) or 'none'}."
            )

    def __call__(self, batch: list[Item | BrokenRecord]) -> list[Item | BrokenRecord]:
        """Give each item with its record annotated, or as broken."""
        try:
            done = iter(self._annotate([item.record for item in batch if isinstance(item, Item)]))
        except Exception:
            pass  # Leaving the handler first frees the memory that the traceback holds.
        else:
            return [i._replace(record=next(done)) if isinstance(i, Item) else i for i in batch]
        return [self._alone(item) if isinstance(item, Item) else item for item in batch]

    def _alone(self, item: Item) -> Item | BrokenRecord:
        try:
            return item._replace(record=self._annotate([item.record])[0])
        except Exception as error:
            failure = BrokenRecord(item.place, _cause(error))
        self._trial()
        return failure

    def _trial(self) -> Record:
        """Tell a broken pipeline, which must end the run, from a broken record."""
        try:
            return self._annotate([Record("This is a test.", entities=[])])[0]
        except Exception as error:
            raise RelextError(f"The pipeline fails on any text: {_cause(error)}") from error

    def _annotate(self, records: list[Record]) -> list[Record]:
        if not records:
            return []
        for record in records:
            if len(record.text) > self.nlp.max_length:
                raise RecordError(
                    f"the text has {len(record.text):,} characters, and the pipeline takes at "
                    f"most {self.nlp.max_length:,}"
                )
        with self._batch_settings(records):
            docs = [input_doc(self.nlp, r, given_entities=self.given_entities) for r in records]
            return [to_record(doc) for doc in self.nlp.pipe(docs, batch_size=len(docs))]

    @contextmanager
    def _batch_settings(self, records: list[Record]) -> Iterator[None]:
        """Between batches the pipeline is the caller's, as it was given."""
        vocab = self.nlp.vocab
        with ExitStack() as stack:
            for extractor in self.extractors if self.threshold is not None else ():
                stack.callback(setattr, extractor, "threshold", extractor.threshold)
                extractor.threshold = self.threshold
            if len(vocab) >= _CACHED_WORDS and not vocab.in_memory_zone:  # type: ignore[attr-defined]
                # `ner` keeps the labels that it meets, so their strings must outlive the zone.
                for label in {e.label for record in records for e in record.entities or ()}:
                    vocab.strings.add(label)
                stack.enter_context(self.nlp.memory_zone())
            yield


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, RelextError) else f"{type(error).__name__}: {error}"
