"""Documents beside their gold data: what became of each relation, and what cannot be judged."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Sequence

from ..records import Offsets, Record, Relation
from ..records.errors import RelextError
from ..scoring import MatchBy, match_relations
from ..scoring.matching import has_ids

# Why a prediction is neither a hit nor a false alarm.
NO_GOLD = "the document has no gold relations to compare with"
NO_ID = "an entity has no id"
UNLISTED = "the partial gold data does not list the pair"
REPEATED = "another relation has the same ids"


def find_gold(
    records: Sequence[Record], gold: Iterable[Record]
) -> tuple[list[Record | None], list[str | None]]:
    """Find each record's gold by its text and, among equal texts, by id or else in order.

    Also gives the ids of the gold documents whose text no record has.
    """
    texts = {record.text for record in records}
    by_text: defaultdict[str, deque[Record]] = defaultdict(deque)
    by_id: dict[tuple[str, str], Record] = {}
    spare = []
    for truth in gold:
        if truth.text in texts:
            by_text[truth.text].append(truth)
            if truth.id:
                by_id.setdefault((truth.text, truth.id), truth)
        else:
            spare.append(truth.id)

    found: list[Record | None] = []
    other_text = set(filter(None, spare))
    for record in records:
        if equal := by_text.get(record.text):
            found.append(by_id.get((record.text, record.id or ""), equal[0]))
            equal.rotate(-1)
        elif record.id in other_text:
            raise RelextError(
                f"Document {record.id!r} has another text in the gold data, so its offsets "
                "cannot be compared."
            )
        else:
            found.append(None)
    if records and not any(truth and truth.relations is not None for truth in found):
        raise RelextError("The gold data has relation annotation for none of these texts.")
    return found, spare


def judge(
    record: Record,
    gold: Record | None,
    by: MatchBy,
    symmetric: Collection[str],
    tokens: Sequence[Offsets],
) -> tuple[list[dict[str, str]], list[Relation]]:
    """Give the `kind` of each relation that holds, with `why` if it is unjudged, and the misses."""
    outcomes = gold and match_relations(gold, record, by=by, symmetric=symmetric, tokens=tokens)
    kinds = {id(outcome.predicted): outcome.kind for outcome in outcomes or ()}

    def why(relation: Relation) -> str:
        if gold is None or gold.relations is None:
            return NO_GOLD
        if by == "id" and not has_ids(record, relation):
            return NO_ID
        return UNLISTED if "relations" in gold.partial else REPEATED

    verdicts: list[dict[str, str]] = [
        {"kind": kinds[id(r)]} if id(r) in kinds else {"kind": "unjudged", "why": why(r)}
        for r in record.positive_relations()
    ]
    return verdicts, [o.gold for o in outcomes or () if o.gold and not o.predicted]
