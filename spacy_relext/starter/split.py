"""Split documents so that no text is on both sides."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from hashlib import sha256

from ..inspection.measures import text_key
from ..records import Record
from ..records.errors import RelextError

DEV_SHARE = 0.15
# More would slow every checkpoint, and make the thresholds no better.
MAX_DEV_DOCUMENTS = 1000


def split_records(
    records: Sequence[Record], share: float | None = None, seed: int = 0
) -> tuple[list[Record], list[Record]]:
    """Hold out `share` of the documents that have relation annotation. Gives (rest, held out).

    A hash of its text gives each document its turn, so the order of the files does not matter,
    and most documents stay on their side when more are added. Every label keeps examples in the
    rest, and the held-out part has at least one relation.
    """
    if share is not None and not 0 < share < 1:
        raise RelextError(f"The share to hold out must lie between 0 and 1, not {share}.")
    copies = defaultdict(list)
    for record in records:
        copies[text_key(record.text)].append(record)
    keys = [key for key, group in copies.items() if any(r.relations is not None for r in group)]
    keys.sort(key=lambda key: sha256(f"{seed} {key}".encode(errors="replace")).digest())
    labels = {key: {r.label for c in copies[key] for r in c.positive_relations()} for key in keys}
    wanted = (
        round(share * len(keys)) if share else min(round(DEV_SHARE * len(keys)), MAX_DEV_DOCUMENTS)
    )

    texts_left = Counter(label for key in keys for label in labels[key])
    held_out: set[str] = set()
    has_relation = False
    for key in keys:
        is_needed = len(held_out) < wanted or (labels[key] and not has_relation)
        if is_needed and all(texts_left[label] > 1 for label in labels[key]):
            held_out.add(key)
            texts_left.subtract(labels[key])
            has_relation = has_relation or bool(labels[key])
    if not has_relation:
        raise RelextError(
            "There are too few documents to hold any out: each one with a relation has a label "
            "that is in no other. Annotate more, cut long texts into several documents, or pass "
            "a dev set with --dev."
        )
    sides: tuple[list[Record], list[Record]] = [], []
    for record in records:
        sides[text_key(record.text) in held_out].append(record)
    return sides
