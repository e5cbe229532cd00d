"""Fill the templates of assets/statements with random names, and write them as records.

assets/README.md describes the markup.
"""

import argparse
import json
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from grammar import Grammar

from spacy_relext.records import Entity, Mention, Record, Relation
from spacy_relext.records.json_form import record_to_json

ENTITY_TYPES = {"C": "Chemical", "D": "Disease"}
SLOT = re.compile(r"(?P<article>\b[aA] (?=\{D))?\{(?P<slot>[CD]\d+)\}")
INDUCES = re.compile(r"(C\d+)>(D\d+)")
ARTICLE = re.compile(r"^an? ")
SENTENCE_START = re.compile(r"(^|[.?!] )$")
# The grammar's top rules, with how often each is drawn and the pairs that it relates.
# The weights make the threshold that suits abstracts treat causing and denying alike.
RULES = {
    "induces": (31, "C1>D1"),
    "treats": (23, "-"),
    "denies": (20, "-"),
    "neutral": (3, "-"),
    "one_of_two_diseases": (9, "C1>D1"),
    "one_of_two_chemicals": (6, "C1>D1"),
    "one_of_two_pairs": (3, "C1>D1"),
    "both_diseases": (3, "C1>D1 C1>D2"),
    "both_chemicals": (2, "C1>D1 C2>D1"),
    "both_pairs": (2, "C1>D1 C2>D2"),
    "no_pair": (6, "-"),
}


@dataclass(frozen=True)
class Template:
    kind: str
    pairs: str
    text: str

    @property
    def slots(self) -> list[str]:
        """Each slot once, in the order of the text, so that order says nothing of its role."""
        return list(dict.fromkeys(match["slot"] for match in SLOT.finditer(self.text)))


def read_rows(path: Path) -> list[list[str]]:
    return [line.split(" | ") for line in path.read_text(encoding="utf-8").splitlines()]


def read_templates(template_file: Path) -> list[Template]:
    return [Template(*row) for row in read_rows(template_file)]


def read_names(template_file: Path) -> dict[str, list[str]]:
    """The names by entity type: the training ones for train.txt, else the held-out ones."""
    wanted = "train" if template_file.stem == "train" else "held-out"
    names: dict[str, list[str]] = {label: [] for label in ENTITY_TYPES.values()}
    for label, split, name in read_rows(template_file.with_name("names.txt")):
        if split == wanted:
            names[label].append(name)
    return names


def draw_names(slots: list[str], names: dict[str, list[str]], rng: random.Random) -> dict[str, str]:
    """Give each slot a different name of its type."""
    drawn: dict[str, str] = {}
    for letter, label in ENTITY_TYPES.items():
        of_type = [slot for slot in slots if slot.startswith(letter)]
        drawn.update(zip(of_type, rng.sample(names[label], len(of_type)), strict=True))
    return drawn


def fill(template: Template, names: dict[str, str]) -> Record:
    """Put a name in each slot. `a {D1}` takes the article that is listed with the name, if any."""
    slots = template.slots
    entities = [Entity(ENTITY_TYPES[slot[0]], []) for slot in slots]
    text, copied = "", 0
    for match in SLOT.finditer(template.text):
        text += template.text[copied : match.start()]
        copied = match.end()
        name = ARTICLE.sub("", names[match["slot"]])
        phrase = names[match["slot"]] if match["article"] else name
        text += phrase[0].upper() + phrase[1:] if SENTENCE_START.search(text) else phrase
        mention = Mention(len(text) - len(name), len(text))
        entities[slots.index(match["slot"])].mentions.append(mention)
    relations = [
        Relation(slots.index(chemical), slots.index(disease), "CID")
        for chemical, disease in INDUCES.findall(template.pairs)
    ]
    text += template.text[copied:]
    return Record(text, entities=entities, relations=relations, meta={"kind": template.kind})


def expand(template_file: str | Path, copies: int = 1, seed: int = 0) -> Iterator[Record]:
    """Yield `copies` records for each template. Names are random, so none predicts a label."""
    path, rng = Path(template_file), random.Random(seed)
    templates, names = read_templates(path), read_names(path)
    for copy in range(1, copies + 1):
        for line, template in enumerate(templates, 1):
            record = fill(template, draw_names(template.slots, names, rng))
            record.id = f"statement-{path.stem}-{line}-{copy}"
            yield record


def generate(
    folder: Path, count: int, lengths: Sequence[int] = (1,), seed: int = 0
) -> Iterator[Record]:
    """Yield training records from the grammar, none with the wording of a held-out template.

    Each has one of `lengths` statements, about different entities.
    """
    rng, grammar = random.Random(seed), Grammar(folder / "grammar.txt")
    names = read_names(folder / "train.txt")
    held_out = {
        wording(template.text)
        for split in ("dev", "test")
        for template in read_templates(folder / f"{split}.txt")
    }

    def draw(kind: str) -> Template:
        while wording(text := grammar.draw(kind, rng)) in held_out:
            pass
        return Template(kind, RULES[kind][1], text)

    weights = [weight for weight, _ in RULES.values()]
    for number in range(1, count + 1):
        parts = [draw(kind) for kind in rng.choices(list(RULES), weights, k=rng.choice(lengths))]
        template = paragraph(parts) if len(parts) > 1 else parts[0]
        record = fill(template, draw_names(template.slots, names, rng))
        record.id = f"statement-grammar-{seed}-{number}"
        yield record


def paragraph(parts: list[Template]) -> Template:
    """Join templates, putting each one's number after those of its slots."""
    pairs, texts = [], []
    for number, part in enumerate(parts):
        pairs.append(re.sub(r"[CD]\d", rf"\g<0>{number}", part.pairs))
        texts.append(re.sub(r"\{[CD]\d", rf"\g<0>{number}", part.text).removesuffix(".") + ".")
    return Template("paragraph", " ".join(pairs), " ".join(texts))


def wording(text: str) -> str:
    """A text without its case, punctuation and articles."""
    return " ".join(re.findall(r"\b(?!(?:a|the)\b)\w+", text.lower()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("templates", type=Path, help="a template file, with names.txt beside it")
    parser.add_argument("--output", type=Path, required=True, help="the JSONL file to write")
    parser.add_argument("--copies", type=int, default=1, help="records for each template")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    records = expand(args.templates, args.copies, args.seed)
    lines = [json.dumps(record_to_json(record)) + "\n" for record in records]
    args.output.parent.mkdir(parents=True, exist_ok=True)
    args.output.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
