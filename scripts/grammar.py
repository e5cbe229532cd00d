"""Draw statement templates from the rules in assets/statements/grammar.txt."""

import random
import re
from collections import defaultdict
from pathlib import Path

_REFERENCE = re.compile(r"<(\w+)(?:\.(\d))?>")
_SENTENCE_START = re.compile(r"(?:^|(?<=\. ))[a-z]")


class Grammar:
    def __init__(self, path: Path) -> None:
        self.rules: dict[str, list[str]] = defaultdict(list)
        for line in path.read_text(encoding="utf-8").splitlines():
            if line and not line.startswith("#"):
                name, choices = line.split(" = ", 1)
                self.rules[name] += choices.split(" | ")

    def draw(self, name: str, rng: random.Random) -> str:
        text = self._expand(name, None, rng).replace(" ,", ",")
        return _SENTENCE_START.sub(lambda letter: letter[0].upper(), text)

    def _expand(self, name: str, form: str | None, rng: random.Random) -> str:
        choice = rng.choice(self.rules[name])
        if form and not _REFERENCE.search(choice):
            return choice.split("/")[int(form)]
        return _REFERENCE.sub(lambda found: self._expand(found[1], found[2] or form, rng), choice)
