"""brat's annotation.conf, which lists the types and says which relations are symmetric."""

import re

from ..common.report import Cursor
from ..common.source import Source

# brat wants an id as RESOURCE:ENTRY, so one without a colon is written with this resource.
NO_RESOURCE = "id:"

_SYMMETRIC = re.compile(r"(?m)^[ \t]*([^\s#]\S*)[ \t].*<REL-TYPE>:[\w-]*\bsymmetric\b")


def symmetric_labels(source: Source) -> set[str]:
    """Read the nearest annotation.conf in the file's folder or above, as brat does."""
    for folder in source.path.absolute().parents:
        if (path := folder / "annotation.conf").is_file():
            with source.companion(path) as file:
                return set(_SYMMETRIC.findall(file.read()))
    return set()


class Configuration:
    """The types that were written, so that brat offers them to the people who correct."""

    def __init__(self) -> None:
        self.entities: set[str] = set()
        self.symmetric: dict[str, bool] = {}
        self.attributes: dict[str, tuple[str, set[str]]] = {}

    def add_relation(self, label: str, symmetric: bool, cursor: Cursor) -> None:
        if self.symmetric.setdefault(label, symmetric) != symmetric:
            cursor.lost("symmetry that differs within a label (brat follows the first)", label)

    def add_attribute(self, name: str, owner: str, *value: str) -> None:
        kind = "<RELATION>" if owner.startswith("R") else "<ENTITY>"
        self.attributes.setdefault(name, (kind, set()))[1].update(value)

    def __str__(self) -> str:
        arguments = "Arg1:<ENTITY>, Arg2:<ENTITY>"
        relations = [
            f"{label}\t{arguments}{', <REL-TYPE>:symmetric' if symmetric else ''}"
            for label, symmetric in sorted(self.symmetric.items())
        ]
        attributes = [
            f"{name}\tArg:{kind}{', Value:' if values else ''}{'|'.join(sorted(values))}"
            for name, (kind, values) in sorted(self.attributes.items())
        ]
        sections = {
            "entities": sorted(self.entities),
            "relations": [*relations, f"<OVERLAP>\t{arguments}, <OVL-TYPE>:<ANY>"],
            "events": [],
            "attributes": attributes,
        }
        return "\n".join("\n".join([f"[{name}]", *lines, ""]) for name, lines in sections.items())
