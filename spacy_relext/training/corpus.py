"""`spacy-relext.Corpus.v1`: training examples from any readable format."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice

from spacy.language import Language
from spacy.training import Example

from ..doc.storage import gold_doc, input_doc
from ..formats import read_records
from ..records import Record
from ..records.errors import RelextError

Corpus = Callable[[Language], Iterable[Example]]


def make_example(nlp: Language, record: Record, *, given_entities: bool = False) -> Example:
    """Pair a record's bare text, or its text and entities, with its annotation."""
    given = given_entities and record.entities is not None
    return Example(input_doc(nlp, record, given_entities=given), gold_doc(nlp, record))


def make_corpus(
    path: str | list[str] | None, given_entities: bool = False, limit: int = 0
) -> Corpus:
    """Read files or folders. Set `given_entities` for a pipeline that finds no entities itself."""
    return partial(_examples, path, given_entities, limit)


def _examples(
    path: str | list[str] | None, given_entities: bool, limit: int, nlp: Language
) -> Iterator[Example]:
    if not path:
        raise RelextError("A corpus has no path: set --paths.train and --paths.dev.")
    for record in islice(read_records(path), limit or None):
        yield make_example(nlp, record, given_entities=given_entities)
