import json
import re
import shutil
import sys
from collections import Counter
from pathlib import Path

import pytest
import statements

from spacy_relext.records.json_form import record_from_json

ROOT = Path(__file__).parents[2]
SCRIPT = ROOT / "scripts" / "statements.py"
STATEMENTS = ROOT / "assets" / "statements"
DEMO = ROOT / "assets" / "demo"
SPLITS = ["train", "dev", "test"]


def templates(split):
    return statements.read_templates(STATEMENTS / f"{split}.txt")


def expand(split, copies=1, seed=0):
    return list(statements.expand(STATEMENTS / f"{split}.txt", copies, seed))


def read_records(path):
    return [record_from_json(json.loads(line)) for line in path.read_text("utf-8").splitlines()]


def unseen_passages():
    return (DEMO / "unseen.txt").read_text("utf-8").splitlines()


def mentioned_names(records):
    return {r.text[m.start : m.end].lower() for r in records for _, m in r.mentions()}


def any_of(names):
    longest_first = sorted(names, key=len, reverse=True)
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, longest_first))})\b", re.IGNORECASE)


def listed_names():
    rows = statements.read_rows(STATEMENTS / "names.txt")
    return [re.sub("^an? ", "", name).lower() for _, _, name in rows]


def repeats(texts):
    """The texts that occur twice, whatever their case, punctuation and articles."""
    counts = Counter(map(statements.wording, texts))
    return [text for text, count in counts.items() if count > 1]


@pytest.mark.parametrize("split", SPLITS)
def test_slots_pairs_and_kinds_agree(split):
    single_pair = {"induces": "C1>D1", "treats": "C1~D1", "denies": "-", "neutral": "-"}
    for template in templates(split):
        assert not re.search("[{}]", statements.SLOT.sub("", template.text)), template
        if template.kind == "mixed":
            assert len(template.slots) >= 3, template
            assert re.fullmatch(r"-|(C\d[>~]D\d ?)+", template.pairs), template
            assert set(re.findall(r"[CD]\d", template.pairs)) <= set(template.slots), template
        else:
            assert sorted(template.slots) == ["C1", "D1"], template
            assert template.pairs == single_pair[template.kind], template


@pytest.mark.parametrize("split", ["dev", "test"])
def test_held_out_statements_are_balanced(split):
    kinds = Counter(record.meta["kind"] for record in expand(split))
    assert kinds == {"induces": 80, "treats": 40, "denies": 40}


def test_no_template_occurs_twice_in_or_across_splits():
    assert repeats(template.text for split in SPLITS for template in templates(split)) == []


def test_held_out_names_are_not_in_training():
    assert repeats(listed_names()) == []
    assert not mentioned_names(expand("train", 3)) & mentioned_names(expand("dev") + expand("test"))


def test_templates_name_nothing_outside_their_slots():
    name = any_of(listed_names())
    assert [t.text for split in SPLITS for t in templates(split) if name.search(t.text)] == []


@pytest.mark.parametrize("split", SPLITS)
def test_every_statement_mention_is_a_listed_name(split):
    assert mentioned_names(expand(split)) <= set(listed_names())


def test_filling_handles_articles_capitals_and_repeated_slots():
    text = "A {C1} dose eased a {D1}. {C1} then caused a {D2}. {D2} faded."
    template = statements.Template("mixed", "C1~D1 C1>D2", text)
    record = statements.fill(template, {"C1": "codeine", "D1": "pain", "D2": "an ulcer"})
    assert record.text == "A codeine dose eased pain. Codeine then caused an ulcer. Ulcer faded."
    assert [[record.text[m.start : m.end] for m in e.mentions] for e in record.entities] == [
        ["codeine", "Codeine"],
        ["pain"],
        ["ulcer", "Ulcer"],
    ]
    assert [(r.head, r.tail, r.label) for r in record.relations] == [(0, 2, "CID")]


def test_grammar_draws_complete_sentences_about_training_names():
    records = list(statements.generate(STATEMENTS, 3000))
    assert len({record.text for record in records}) > 2990
    assert not mentioned_names(records) & mentioned_names(expand("dev") + expand("test"))
    for record in records:
        assert not re.search(r"<\w|[>{}|]|[a-z]/(?!kg)", record.text), record.text
        assert {entity.label for entity in record.entities} == {"Chemical", "Disease"}
        assert len(record.relations) == statements.RULES[record.meta["kind"]][1].count(">")


def test_a_paragraph_relates_only_what_each_statement_does():
    parts = [
        statements.Template("treats", "-", "{C1} for {D1}"),
        statements.Template("mixed", "C1>D2", "{C1} eased {D1} but caused {D2}."),
    ]
    template = statements.paragraph(parts)
    record = statements.fill(template, dict(zip(template.slots, "vwxyz", strict=True)))
    assert record.text == "V for w. X eased y but caused z."
    assert [(r.head, r.tail) for r in record.relations] == [(2, 4)]


def test_grammar_never_draws_a_held_out_wording(tmp_path):
    for name in ("names", "dev", "test"):
        shutil.copy(STATEMENTS / f"{name}.txt", tmp_path)
    choices = f"{templates('dev')[0].text} | {{C1}} met {{D1}}, {{C2}} and {{D2}}."
    rules = [f"{kind} = {choices}" for kind in statements.RULES]
    (tmp_path / "grammar.txt").write_text("\n".join(rules))
    assert all(" met " in record.text for record in statements.generate(tmp_path, 30))


def test_command_writes_the_records_of_its_seed(tmp_path, monkeypatch):
    output = tmp_path / "new" / "dev.jsonl"
    arguments = [STATEMENTS / "dev.txt", "--copies", 2, "--seed", 5, "--output", output]
    monkeypatch.setattr(sys, "argv", [str(argument) for argument in [SCRIPT, *arguments]])
    statements.main()
    records = read_records(output)
    assert len({record.id for record in records}) == 320
    assert records == expand("dev", 2, seed=5)
    assert records != expand("dev", 2, seed=6)


@pytest.mark.parametrize("split", ["train", "dev"])
def test_demo_marks_every_name_and_links_chemicals_to_diseases(split):
    name = any_of(mentioned_names(read_records(DEMO / "train.jsonl")))
    triples = set()
    for record in read_records(DEMO / f"{split}.jsonl"):
        marked = sorted((mention.start, mention.end) for _, mention in record.mentions())
        assert marked == [match.span() for match in name.finditer(record.text)], record.text
        types = [entity.label for entity in record.entities]
        triples |= {(types[r.head], r.label, types[r.tail]) for r in record.relations}
    assert triples == {("Chemical", "causes", "Disease"), ("Chemical", "treats", "Disease")}


def test_no_demo_passage_occurs_twice_in_or_across_splits():
    records = read_records(DEMO / "train.jsonl") + read_records(DEMO / "dev.jsonl")
    assert repeats([record.text for record in records] + unseen_passages()) == []


def test_unseen_passages_use_names_from_training():
    name = any_of(mentioned_names(read_records(DEMO / "train.jsonl")))
    assert [len(name.findall(text)) >= 2 for text in unseen_passages()] == [True] * 8
