"""Stop at data whose words the model would never see, and name the cause."""

import re
from collections.abc import Sequence
from itertools import islice

from spacy.language import Language

from ..inspection.documents import Document
from ..inspection.measures import labelled_spans
from ..records.errors import RelextError

_DOCUMENTS_TRIED = 200
_LEAST_MENTIONS = 5
# Scripts that put no spaces between words. Japanese also has Chinese characters, so it is first.
_UNSPACED = {
    "ja": ("Japanese", re.compile("[\u3040-\u30ff]")),
    "zh": ("Chinese", re.compile("[\u4e00-\u9fff]")),
    "th": ("Thai", re.compile("[\u0e00-\u0e7f]")),
}


def check_words(nlp: Language, documents: Sequence[Document]) -> None:
    """Refuse data in which most mentions start or end inside a token."""
    annotated = (document for document in documents if document.record.entities)
    sample = [(d, d.tokenize(nlp)) for d in islice(annotated, _DOCUMENTS_TRIED)]
    mentions = [(d, doc, s, e) for d, doc in sample for s, e, _ in sorted(labelled_spans(d.record))]
    inside = [(d, s, e) for d, doc, s, e in mentions if doc.char_span(s, e) is None]
    if len(inside) < max(_LEAST_MENTIONS, len(mentions) / 2):
        return
    document, start, end = inside[0]
    facts = (
        f"{len(inside):,} of {len(mentions):,} mentions start or end inside a token, such as "
        f"{document.record.text[start:end]!r:.50} at {document.place}."
    )
    text = "".join(document.record.text for document, _ in sample)
    for code, (language, script) in _UNSPACED.items():
        if code != nlp.lang and len(script.findall(text)) > len(text) / 10:
            raise RelextError(
                f"{facts} The text is {language}, which the tokenizer for '{nlp.lang}' cannot "
                f"split into words: pass --lang {code}."
            )
    if all(end <= len(doc) for _, doc, _, end in mentions):
        raise RelextError(
            f"{facts} The offsets look like token indices, but must count characters from the "
            "start of the text. Convert them, or use a format that has tokens, such as SpERT's."
        )
