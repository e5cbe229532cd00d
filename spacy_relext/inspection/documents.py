"""Annotated documents, tokenized as training will tokenize them."""

from dataclasses import dataclass
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import get_lang_class

from ..formats import Place, Report, input_files, read_with_places
from ..formats.common.inputs import Paths
from ..records import Record
from ..records.errors import RecordError, RelextError
from ..relations.candidates import Proposer, Window
from ..relations.label_scheme import LabelScheme
from ..relations.token_layout import lay_out


@dataclass(frozen=True)
class Document:
    place: Place
    record: Record

    def check_length(self, nlp: Language) -> None:
        if len(self.record.text) > nlp.max_length:
            raise RecordError(
                f"{self.place}: the text has {len(self.record.text):,} characters, and spaCy "
                f"takes {nlp.max_length:,}: split it"
            )

    def tokenize(self, nlp: Language) -> Doc:
        self.check_length(nlp)
        return nlp.make_doc(self.record.text)

    def windows(self, doc: Doc, proposer: Proposer, scheme: LabelScheme) -> list[Window]:
        """Give the candidates among the gold entities."""
        record = self.record
        try:
            layout = lay_out(doc, record.entities or [], scheme.type_numbers)
            return proposer(layout, scheme)
        except RecordError as error:
            raise RecordError(f"{self.place}: {error}") from None


def read_documents(paths: Paths, report: Report, **options: Any) -> list[Document]:
    """The options are those of `read_records`."""
    placed = read_with_places(paths, report=report, **options)
    if documents := [Document(place, record) for place, record in placed]:
        return documents
    raise RelextError(f"There are no documents in {', '.join(map(str, input_files(paths)))}.")


def tokenizing_pipeline(lang: str) -> Language:
    """A blank pipeline with the technical tokenizer, unless the language has a kind of its own."""
    try:
        tokenizer = get_lang_class(lang).default_config["nlp"]["tokenizer"]
        if tokenizer["@tokenizers"] != "spacy.Tokenizer.v1":
            return spacy.blank(lang)
    except ImportError as error:
        raise RelextError(f"spaCy has no tokenizer for the language '{lang}': {error}") from None
    technical = {"@tokenizers": "spacy-relext.Tokenizer.v1"}
    return spacy.blank(lang, config={"nlp": {"tokenizer": technical}})
