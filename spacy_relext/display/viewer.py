"""The page on which people search, check and correct relations."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from hashlib import sha256
from itertools import islice

from spacy.tokens import Doc

from ..doc.storage import text_of, to_record, token_offsets
from ..records import Entity, Record, Relation
from ..records.errors import RelextError
from ..records.json_form import Json
from ..scoring import MatchBy
from ..text.excerpts import name_of
from ..text.sentences import sentence_starts
from .comparison import find_gold, judge
from .concepts import Concepts
from .left_out import LeftOut
from .page import Page, fill

MAX_DOCUMENTS = 10_000
MAX_CHARACTERS = 50_000_000

Documents = Doc | Record | Iterable[Doc | Record]


def render(
    docs: Documents,
    *,
    gold: Documents | None = None,
    by: MatchBy = "mention",
    limit: int | None = None,
    title: str = "Relations",
    height: int = 600,
) -> Page:
    """Draw the entities and relations of documents or records on one page.

    With `gold`, in any order, relations are marked as hits, misses and false alarms. With
    `limit`, only that many documents are shown. `height` is the page's height in a notebook,
    in pixels.
    """
    items = _each(docs)
    records, tokens = [], []
    for item in _limited(islice(items, limit)):
        records.append(_as_record(item))
        tokens.append(token_offsets(item) if gold is not None and isinstance(item, Doc) else [])
    is_cut = next(items, None) is not None

    left_out = LeftOut()
    truths: list[Record | None] = [None] * len(records)
    if gold is not None:
        truths, spare = find_gold(records, map(_as_record, _each(gold)))
        left_out.add("Gold documents that are not scored, since their text is not here", spare)
    symmetric = {
        str(relation.label)
        for record in (*records, *filter(None, truths))
        for relation in record.positive_relations()
        if relation.symmetric
    }
    concepts = Concepts(records, list(filter(None, truths)))

    documents = []
    for name, record, truth, offsets in zip(_names(records), records, truths, tokens, strict=True):
        record = _with_distinct_relations(name, record, symmetric, left_out)
        documents.append(document := _document(name, record, concepts))
        if gold is not None:
            verdicts, misses = judge(record, truth, by, symmetric, offsets)
            _add_verdicts(document, verdicts, truth, left_out)
            if truth:
                _add_gold(document, record, truth, misses, concepts)

    notes = [f"Documents after the first {limit:,}, which is the limit."] if is_cut else []
    data = {
        "documents": documents,
        "concepts": concepts.to_json(),
        "symmetric": sorted(symmetric),
        "hasGold": gold is not None,
    }
    notes += left_out.sentences()
    return Page(fill("viewer", script="viewer.js", title=title, data=data, left_out=notes), height)


def _each(docs: Documents) -> Iterator[Doc | Record]:
    for item in [docs] if isinstance(docs, Doc | Record | str) else docs:
        if not isinstance(item, Doc | Record):
            raise RelextError(f"render takes Doc or Record objects, not {type(item).__name__}")
        yield item


def _limited(items: Iterable[Doc | Record]) -> Iterator[Doc | Record]:
    characters = 0
    for count, item in enumerate(items, start=1):
        characters += len(text_of(item) if isinstance(item, Doc) else item.text)
        if count > MAX_DOCUMENTS or characters > MAX_CHARACTERS:
            raise RelextError(
                f"A page holds at most {MAX_DOCUMENTS:,} documents and {MAX_CHARACTERS:,} "
                "characters. Show the first ones with --limit, or pass fewer."
            )
        yield item


def _as_record(item: Doc | Record) -> Record:
    return to_record(item) if isinstance(item, Doc) else item


def _names(records: Sequence[Record]) -> Iterator[str]:
    """The page's address names a document, so no two names may be alike."""
    seen: Counter[str] = Counter()
    for number, record in enumerate(records, start=1):
        name = record.id or f"Document {number}"
        while seen[name]:
            seen[name] += 1
            name = f"{name} ({seen[name]})"
        seen[name] = 1
        yield name


def _with_distinct_relations(
    name: str, record: Record, symmetric: Collection[str], left_out: LeftOut
) -> Record:
    """Keep the relations that hold, each once, best first."""
    positive, distinct = record.positive_relations(), dict[tuple, Relation]()
    for relation in sorted(positive, key=lambda r: -(1 if r.score is None else r.score)):
        pair = relation.head, relation.tail
        ends = sorted(pair) if relation.label in symmetric else pair
        distinct.setdefault((relation.label, *ends), relation)
    negative = len(record.relations or ()) - len(positive)
    left_out.add("Pairs that are marked as unrelated, and so not drawn", [name] * negative)
    left_out.add(
        "Repeats of a relation, which counts once", [name] * (len(positive) - len(distinct))
    )
    return replace(record, relations=list(distinct.values()))


def _document(name: str, record: Record, concepts: Concepts) -> Json:
    entities = [_entity(record, entity, concepts) for entity in record.entities or ()]
    spans = [entity["mentions"] for entity in entities]
    return {
        "name": name,
        "id": record.id,
        # Corrections refer to entities by index, so they hold for as long as this does.
        "digest": sha256(ascii((record.id, record.text, spans)).encode()).hexdigest()[:20],
        "text": record.text,
        "passages": [[passage.start, passage.end, passage.kind] for passage in record.passages],
        "sentences": sentence_starts(record.text),
        "entities": entities,
        "relations": [_relation(relation) for relation in record.relations or ()],
    }


def _add_verdicts(
    document: Json, verdicts: list[dict[str, str]], gold: Record | None, left_out: LeftOut
) -> None:
    name = document["name"]
    if gold is None or gold.relations is None:
        document["lacksGold"] = True
        lack = "has no such text" if gold is None else "does not annotate their relations"
        left_out.add(f"Documents that are not scored, since the gold data {lack}", [name])
    for relation, verdict in zip(document["relations"], verdicts, strict=True):
        relation |= verdict
        if "why" in verdict:
            left_out.add(f"Relations that are not scored, since {verdict['why']}", [name])


def _add_gold(
    document: Json, record: Record, gold: Record, misses: list[Relation], concepts: Concepts
) -> None:
    """Gold entities follow the predicted ones, unless they are the same, as when given."""
    first = 0
    if gold.entities != record.entities:
        first = len(document["entities"])
        for entity in gold.entities or ():
            document["entities"].append(_entity(gold, entity, concepts) | {"gold": True})
    for miss in misses:
        moved = replace(miss, head=miss.head + first, tail=miss.tail + first, score=None)
        document["relations"].append(_relation(moved) | {"kind": "miss"})


def _entity(record: Record, entity: Entity, concepts: Concepts) -> Json:
    return {
        "name": name_of(record, entity),
        "concept": concepts.number_of(entity),
        "mentions": [m.fragments or [(m.start, m.end)] for m in entity.mentions],
    }


def _relation(relation: Relation) -> Json:
    data: Json = {name: getattr(relation, name) for name in ("head", "tail", "label", "score")}
    if evidence := relation.evidence:
        data["focus"] = {"head": evidence.head, "tail": evidence.tail, "bridge": evidence.bridge}
    return data
