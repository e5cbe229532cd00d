"""The snippets of the README and the guides run, with tiny models standing in for real ones."""

import re
import shlex
from pathlib import Path

import pytest
import spacy

from spacy_relext import write_records
from spacy_relext.formats.common import registry
from spacy_relext.starter import encoders, schedule

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
GUIDES = ["usage", "training", "mining", "evaluation", "viewer", "entities"]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# A command that needs a cluster, or is a synopsis.
NOT_RUN = re.compile(r"--ray|\.\.\.")
# What stands in for a name, a shell's pattern, and several copies of Python.
STAND_INS = {" MODEL ": " en_relext_cdr ", "*n0900.xml.gz": "a.txt", " --workers 8": ""}


@pytest.fixture
def folder(trained_path, tiny_encoder, demo_train, tmp_path, monkeypatch, request):
    """Work in a folder with the files that the pages name, and train for a few steps only."""
    monkeypatch.chdir(tmp_path)
    Path("en_relext_cdr").symlink_to(trained_path)
    write_records(demo_train[:40], "my_export.json", format="prodigy")
    for name in ("test.jsonl", "theirs.jsonl", "corrections.jsonl"):
        write_records(demo_train[:40], name)
    for name in ("texts", "notes", "pubmed"):
        Path(name).mkdir()
        Path(name, "a.txt").write_text(demo_train[0].text)
    ruler = spacy.blank("en")
    patterns = [{"label": "DRUG", "pattern": "aspirin"}, {"label": "Disease", "pattern": "rash"}]
    ruler.add_pipe("entity_ruler").add_patterns(patterns)
    ruler.to_disk("my_ner")
    for name in ("ENGLISH_ENCODER", "ENGLISH_VECTORS"):
        monkeypatch.setattr(encoders, name, str(tiny_encoder))
    for name in ("_STATIC_SECONDS", "_MOST_ENCODER_SECONDS"):
        monkeypatch.setattr(schedule, name, 0)
    monkeypatch.setattr(schedule, "_ROUND_STEPS", 1)
    monkeypatch.setattr(registry, "_registered", {})
    request.addfinalizer(registry.formats.cache_clear)


def run_page(path, spacy_cli):
    names, count = {"__name__": "snippet"}, 0
    for language, code in BLOCK.findall(path.read_text("utf-8")):
        if language == "python":
            exec(compile(code, path.name, "exec"), names)
            count += 1
        for name, stand_in in STAND_INS.items():
            code = code.replace(name, stand_in)
        for line in code.splitlines():
            if re.match("spacy (relext|train)", line) and not NOT_RUN.search(line):
                result = spacy_cli(*shlex.split(line, comments=True)[1:])
                assert result.exit_code == 0, f"{line}\n{result.output}"
                count += 1
    assert count
    return names


@pytest.mark.parametrize("page", ["README", *(f"docs/{name}" for name in GUIDES)])
def test_the_snippets_run(folder, spacy_cli, page):
    run_page(ROOT / f"{page}.md", spacy_cli)


def test_the_extensions_learn(folder, spacy_cli, kit, demo_train):
    nlp = run_page(ROOT / "docs/extending.md", spacy_cli)["nlp"]
    kit.train(demo_train[:16], nlp=nlp, steps=20)
    found = kit.run(nlp, demo_train[2])._.relations
    assert [(r.head.text, r.label, r.tail.text) for r in found] == [
        ("Naproxen", "causes", "asthma")
    ] * 2
    assert len(kit.run(nlp, demo_train[0])._.relations) == 1  # Its head comes second.


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
