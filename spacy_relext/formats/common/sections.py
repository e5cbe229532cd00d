"""The sections of a full text, under one set of names whatever the source calls them."""

import re

from ...records import Record
from .builder import Builder
from .report import Cursor

REFERENCES = "references"

# In order of preference: "Results and discussion" is results. PMC's BioC has the short codes.
_SECTIONS = {
    REFERENCES: r"^(refs?|references?|bibliography|literature cited)$",
    "results": r"\bresults?\b|\bfindings\b",
    "methods": r"\bmethod|^materials|^experimental",
    "introduction": r"^intro|^background",
    "discussion": r"\bdiscuss",
    "conclusions": r"\bconcl",
    "case": r"^cases?\b",
    "figure": r"^fig$",
    "supplement": r"^suppl",
    "abbreviations": r"^abbr",
    "acknowledgements": r"^ack(_fund|nowledg)",
    "contributions": r"^auth_cont",
    "competing interests": r"^comp_int",
}


def section_named(heading: str) -> str | None:
    heading = heading.lower().lstrip("0123456789. ").rstrip(".: ")
    return next((name for name, pattern in _SECTIONS.items() if re.search(pattern, heading)), None)


def drop_references(cursor: Cursor, record: Record) -> None:
    """Blank the reference list, whose titles state other papers' findings. No offset moves."""
    listed = sorted((p.start, p.end) for p in record.passages if p.kind in (REFERENCES, "ref"))
    if not listed:
        return
    cursor.repaired("reference lists, left out")
    characters = list(record.text)
    for start, end in listed:
        characters[start:end] = " " * (end - start)
    record.passages = [p for p in record.passages if (p.start, p.end) not in listed]
    text = "".join(characters)
    record.text = text[: max([len(text.rstrip()), *(passage.end for passage in record.passages)])]
    if record.entities is None:
        return
    builder = Builder(cursor, record)
    for entity in record.entities:
        index = builder.add_entity(entity.label, None, entity.id, entity.meta)
        for mention in entity.mentions:
            if mention.end <= len(record.text) and text[mention.start : mention.end].strip():
                builder.extend_entity(index, mention)
    relations = record.relations
    builder.relations = relations or []
    builder.finish().relations = relations
