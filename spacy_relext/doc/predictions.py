"""Store what an extractor found, beside what the pipeline's other extractors found."""

from spacy.tokens import Doc

from ..records import Entity, Relation
from ..records.json_form import Json, entity_to_json, relation_to_json
from .storage import has_given_entities, update_stored


def store_predictions(
    doc: Doc, extractor: str, entities: list[Entity], relations: list[Relation]
) -> None:
    """Replace that extractor's relations and, unless they were given, its entities.

    `found_by` maps each extractor to the indices of its entities and of its relations.
    """
    old, is_given = doc._.relext or {}, has_given_entities(doc)
    findings = {
        name: ({i: old["entities"][i] for i in indices}, [old["relations"][i] for i in links])
        for name, (indices, links) in old.get("found_by", {}).items()
        if name != extractor
    }
    own = {} if is_given else dict(enumerate(map(entity_to_json, entities)))
    findings[extractor] = own, list(map(relation_to_json, relations))

    all_entities: list[Json] = old["entities"] if is_given else []
    all_relations: list[Json] = []
    found_by: dict[str, list[list[int]]] = {}
    for name, (its_entities, its_relations) in findings.items():
        known = {_key(entity): index for index, entity in enumerate(all_entities) if its_entities}
        places = {}
        for index, entity in its_entities.items():
            places[index] = (
                known.get(_key(entity), len(all_entities)) if known else len(all_entities)
            )
            if places[index] == len(all_entities):
                all_entities.append(entity)
        first = len(all_relations)
        all_relations += [
            relation
            | {role: places.get(relation[role], relation[role]) for role in ("head", "tail")}
            for relation in its_relations
        ]
        found_by[name] = [list(places.values()), list(range(first, len(all_relations)))]
    update_stored(doc, entities=all_entities, relations=all_relations, found_by=found_by)


def _key(entity: Json) -> tuple:
    return entity["label"], entity.get("id"), *((m["start"], m["end"]) for m in entity["mentions"])
