"""brat's annotation.conf, which lists the types and says which relations are symmetric."""

import re
import unicodedata
from urllib.parse import quote, unquote

from ..common.report import Cursor
from ..common.source import Source

# brat wants an id as RESOURCE:ENTRY, so one without a colon is written with this resource.
NO_RESOURCE = "id:"

_SYMMETRIC = re.compile(r"(?m)^[ \t]*([^\s#]\S*)[ \t].*<REL-TYPE>:[\w-]*\bsymmetric\b")
_RENAMED = re.compile(r"(?m)^# (\S+) stands for (\S+)$")


def read_configuration(source: Source) -> tuple[set[str], dict[str, str]]:
    """Give the symmetric labels, and the names that were changed on writing.

    They come from the nearest annotation.conf in the file's folder or above, as in brat.
    """
    for folder in source.path.absolute().parents:
        if (path := folder / "annotation.conf").is_file():
            with source.companion(path) as file:
                text = file.read()
            names = {word: unquote(name) for word, name in _RENAMED.findall(text)}
            return set(_SYMMETRIC.findall(text)), names
    return set(), {}


class Configuration:
    """The types that were written, so that brat offers them to the people who correct."""

    def __init__(self) -> None:
        self.entities: set[str] = set()
        self.symmetric: dict[str, bool] = {}
        self.attributes: dict[str, tuple[str, set[str]]] = {}
        self.words: dict[str, str] = {}

    def word(self, name: str, cursor: Cursor) -> str:
        """The name as brat can store it: in ASCII letters, digits, _ and -, and unique."""
        if name not in self.words:
            letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
            word = re.sub(r"[^\w-]|^-", "_", letters) or "_"
            while word in self.words.values():
                word += str(len(self.words))
            self.words[name] = word
            cursor.repaired(
                "labels that brat cannot store, renamed until read back", name, count=word != name
            )
        return self.words[name]

    @property
    def renamed(self) -> dict[str, str]:
        return {word: name for name, word in self.words.items() if word != name}

    def visual(self) -> str:
        """A visual.conf, with which brat shows the labels under their own names."""
        shown = (
            f"{w} | {' '.join(n.replace('|', '/').split())}\n" for w, n in self.renamed.items()
        )
        return f"[labels]\n{''.join(shown)}\n[drawing]\n"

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
        notes = "".join(
            f"# {word} stands for {quote(name)}\n" for word, name in self.renamed.items()
        )
        return notes + "\n".join(
            "\n".join([f"[{name}]", *lines, ""]) for name, lines in sections.items()
        )
