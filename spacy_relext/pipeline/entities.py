"""Where the relation extractor gets a document's entities."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from spacy.language import Language
from spacy.tokens import Doc

from ..doc.plain_tokens import plain_tokens
from ..doc.storage import has_edited_ents, has_given_entities, stored_entities
from ..records import Entity
from ..records.errors import RelextError
from ..relations.grouping import Grouper, group_by_concept, group_by_mention
from ..relations.label_scheme import LabelScheme

_EDITED = (
    "doc.ents has changed since set_entities, and the relation extractor keeps to the given "
    "entities. To use doc.ents instead, call spacy_relext.clear_entities(doc) first."
)
_NO_ENTITIES = (
    "Nothing has set doc.ents, so the relation extractor has no entities to relate. Put a "
    "component that finds entities before it, or give them with spacy_relext.set_entities "
    "(--given-entities in commands)."
)


def entity_finders(nlp: Language) -> list[str]:
    """The names of the active components that say they set `doc.ents` or `doc.spans`."""
    assigned = {name: nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names}
    return [name for name in assigned if {"doc.ents", "doc.spans"}.intersection(assigned[name])]


@dataclass
class EntitySource:
    """Given entities or else, grouped, the spans of `doc.ents` or `doc.spans[spans_key]`."""

    spans_key: str | None
    grouper: Grouper | None
    type_map: Mapping[str, str]
    has_warned: bool = field(default=False, init=False)
    has_checked_ents: bool = field(default=False, init=False)

    def entities(self, doc: Doc, scheme: LabelScheme) -> list[Entity]:
        if has_given_entities(doc):
            entities = stored_entities(doc)
            if has_edited_ents(doc):
                warnings.warn(_EDITED, stacklevel=2)
        else:
            if self.spans_key and self.spans_key not in doc.spans and len(doc):
                raise RelextError(
                    f"No earlier component has set doc.spans['{self.spans_key}'], from which the "
                    "relation extractor takes its mentions. Check its `spans_key`."
                )
            if len(doc) and not self.has_checked_ents and not self.spans_key:
                self.has_checked_ents = True
                if not doc.has_annotation("ENT_IOB"):
                    warnings.warn(_NO_ENTITIES, stacklevel=2)
            spans = doc.spans.get(self.spans_key, ()) if self.spans_key else doc.ents
            learned = group_by_concept if scheme.entity_level else group_by_mention
            distinct = {(s.start, s.end, s.label_, s.kb_id): s for s in spans if len(s) and s.label}
            text = plain_tokens(doc).original
            entities = (self.grouper or learned)(text, [distinct[k] for k in sorted(distinct)])
        self._warn_of_unknown_types(entities, scheme)
        return entities

    def type_numbers(self, scheme: LabelScheme, names: Iterable[str] = ()) -> Mapping[str, int]:
        """Number the model's types, the user's for them, and `names` that differ only in case."""
        numbers = scheme.type_numbers
        if unknown := set(self.type_map.values()) - numbers.keys():
            raise RelextError(
                f"`type_map` maps to {', '.join(sorted(unknown))}, but the model's entity types "
                f"are {', '.join(scheme.types)}."
            )
        folded = {name.casefold(): number for name, number in numbers.items()}
        alike = {name: folded[name.casefold()] for name in names if name.casefold() in folded}
        return alike | numbers | {theirs: numbers[ours] for theirs, ours in self.type_map.items()}

    def _warn_of_unknown_types(self, entities: list[Entity], scheme: LabelScheme) -> None:
        types = {entity.label for entity in entities}
        unknown = types - self.type_numbers(scheme, types).keys()
        # A map shows that its author has chosen which types matter.
        if unknown and not self.has_warned and not self.type_map:
            self.has_warned = True
            warnings.warn(
                f"The relation extractor ignores entities of type {', '.join(sorted(unknown))}: "
                f"it expects {', '.join(scheme.types)}. If these are other names for its types, "
                "give it a `type_map`.",
                stacklevel=2,
            )
