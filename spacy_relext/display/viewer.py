"""The page on which people check entities and relations by eye."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator

from spacy.tokens import Doc

from ..doc.storage import text_of, to_record, token_offsets
from ..records import Entity, Offsets, Record, Relation
from ..records.errors import RelextError
from ..records.json_form import Json
from ..scoring import MatchBy, match_relations
from ..text.excerpts import focus_of, name_of
from .page import Page, fill

MAX_DOCUMENTS = 10_000
MAX_CHARACTERS = 50_000_000

Documents = Doc | Record | Iterable[Doc | Record]


def render(
    docs: Documents,
    *,
    gold: Documents | None = None,
    by: MatchBy = "mention",
    title: str = "Relations",
    height: int = 600,
) -> Page:
    """Draw the entities and relations of documents or records on one page.

    With `gold`, in any order, relations are marked as hits, misses and false alarms.
    `height` is the page's height in a notebook, in pixels.
    """
    shown = [
        (_as_record(item), _tokens(item) if gold is not None else []) for item in _limited(docs)
    ]
    records = [record for record, _ in shown]
    truths = [None] * len(records) if gold is None else _gold_for(records, gold)
    symmetric = {
        str(relation.label)
        for record in (*records, *filter(None, truths))
        for relation in record.positive_relations()
        if relation.symmetric
    }
    documents = [
        _document(record, truth, by, symmetric, tokens)
        for (record, tokens), truth in zip(shown, truths, strict=True)
    ]
    types = Counter(entity["type"] for document in documents for entity in document["entities"])
    data = {
        "documents": documents,
        "types": [name for name, _ in types.most_common()],
        "symmetric": sorted(symmetric),
        "hasGold": gold is not None,
    }
    return Page(fill("viewer", scripts=["text.js", "viewer.js"], title=title, data=data), height)


def _each(docs: Documents) -> Iterator[Doc | Record]:
    for item in [docs] if isinstance(docs, Doc | Record | str) else docs:
        if not isinstance(item, Doc | Record):
            raise RelextError(f"render takes Doc or Record objects, not {type(item).__name__}")
        yield item


def _limited(docs: Documents) -> Iterator[Doc | Record]:
    characters = 0
    for count, item in enumerate(_each(docs), start=1):
        characters += len(text_of(item) if isinstance(item, Doc) else item.text)
        if count > MAX_DOCUMENTS or characters > MAX_CHARACTERS:
            raise RelextError(
                f"A page holds at most {MAX_DOCUMENTS:,} documents and {MAX_CHARACTERS:,} "
                "characters. Show the first ones with --limit, or pass fewer."
            )
        yield item


def _tokens(item: Doc | Record) -> list[Offsets]:
    return token_offsets(item) if isinstance(item, Doc) else []


def _as_record(item: Doc | Record) -> Record:
    return to_record(item) if isinstance(item, Doc) else item


def _gold_for(records: list[Record], gold: Documents) -> list[Record | None]:
    """Find each record's gold by its text and, among equal texts, by id or else in order."""
    texts, ids = {record.text for record in records}, {record.id for record in records}
    by_text: defaultdict[str, deque[Record]] = defaultdict(deque)
    by_id: dict[tuple[str, str], Record] = {}
    other_text = set()
    for truth in map(_as_record, _each(gold)):
        if truth.text in texts:
            by_text[truth.text].append(truth)
            if truth.id:
                by_id.setdefault((truth.text, truth.id), truth)
        elif truth.id and truth.id in ids:
            other_text.add(truth.id)

    found: list[Record | None] = []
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
    return found


def _document(
    record: Record, gold: Record | None, by: MatchBy, symmetric: set[str], tokens: list[Offsets]
) -> Json:
    outcomes = gold and match_relations(gold, record, by=by, symmetric=symmetric, tokens=tokens)
    kinds = {id(outcome.predicted): outcome.kind for outcome in outcomes or ()}
    ranked = sorted(record.positive_relations(), key=lambda relation: -(relation.score or 0))
    entities = [_entity(record, entity) for entity in record.entities or ()]
    relations = [_relation(record, relation, kinds.get(id(relation))) for relation in ranked]
    if gold:
        # Gold entities follow the predicted ones, unless they are the same, as when given.
        offset = 0 if gold.entities == record.entities else len(entities)
        if gold.entities != record.entities:
            entities += [_entity(gold, entity) | {"gold": True} for entity in gold.entities or ()]
        misses = [o.gold for o in outcomes or () if o.gold and not o.predicted]
        relations += [_relation(gold, miss, "miss", offset) | {"score": None} for miss in misses]
    return {
        "id": record.id,
        "text": record.text,
        "passages": [[passage.start, passage.end, passage.kind] for passage in record.passages],
        "entities": entities,
        "relations": relations,
        "judged": gold is not None and gold.relations is not None,
    }


def _entity(record: Record, entity: Entity) -> Json:
    return {
        "name": name_of(record, entity),
        "type": entity.label,
        "id": entity.id,
        "spans": [span for m in entity.mentions for span in m.fragments or [(m.start, m.end)]],
    }


def _relation(record: Record, relation: Relation, kind: str | None, offset: int = 0) -> Json:
    focus = focus_of(record, relation)
    return {
        "head": relation.head + offset,
        "tail": relation.tail + offset,
        "label": relation.label,
        "score": relation.score,
        "kind": kind,
        "focus": focus and {"head": focus.head, "tail": focus.tail, "bridge": focus.bridge},
    }
