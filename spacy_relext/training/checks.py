"""Refuse training data from which nothing could be learned, and say why."""

from collections.abc import Collection, Sequence

from spacy.util import logger

from ..records import Record
from ..records.errors import RelextError
from ..relations.label_scheme import LabelScheme


def check_annotation(
    records: Sequence[Record], scheme: LabelScheme, symmetric: Collection[str]
) -> None:
    if all(record.relations is None and record.entities is None for record in records):
        raise RelextError(
            f"None of the {len(records)} training documents has entity or relation annotation. "
            "Annotate some, or label them with a trained pipeline: `spacy relext teach`. If they "
            "were annotated, note that DocBin drops that unless store_user_data=True."
        )
    if all(record.relations is None for record in records):
        raise RelextError(
            f"None of the {len(records)} training documents has relation annotation. Set it with "
            "spacy_relext.set_relations, or convert your files with `spacy relext convert`. Note "
            "that DocBin drops it unless store_user_data=True, and so do Doc.from_docs, "
            "Span.as_doc and spaCy's augmenters."
        )
    if not scheme.labels:
        raise RelextError("The training documents are annotated, but no relation holds in any.")
    if unknown := set(symmetric) - {"all", *scheme.labels}:
        raise RelextError(
            f"`symmetric` names {', '.join(sorted(unknown))}, but the training data's labels "
            f"are {', '.join(scheme.labels)}."
        )


def check_reach(unreachable: int, total: int) -> None:
    causes = (
        "an entity has no mention, the relation joins an entity to itself, or the two lie beyond "
        "the proposer's `window` or `max_sentences`. `spacy relext debug` gives the details."
    )
    if unreachable == total:
        raise RelextError(f"None of the {total} training relations is a candidate: {causes}")
    if unreachable:
        logger.warning(
            f"{unreachable} of {total} training relations are not candidates, and count as "
            f"missed: {causes}"
        )
