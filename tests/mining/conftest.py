import json
import multiprocessing
from pathlib import Path

import pytest
import spacy

RULES = Path(__file__).with_name("rules.py")


@pytest.fixture(scope="session")
def rules_path(tmp_path_factory):
    """A pipeline of rules, whose results are known. It needs `rules.py` as its code."""
    spacy.util.import_file("python_code", RULES)
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns(
        [
            {"label": "Chemical", "pattern": [{"LOWER": "lithium"}]},
            {"label": "Disease", "pattern": [{"LOWER": "tremor"}]},
        ]
    )
    nlp.add_pipe("test_rules")
    path = tmp_path_factory.mktemp("rules")
    nlp.to_disk(path)
    return path


@pytest.fixture
def extract(spacy_cli, rules_path):
    """Run `spacy relext extract` with the rules, in batches of four."""

    def run(inputs, output, *options, model=rules_path, stdin=None):
        arguments = [model, inputs, "-o", output, "--code", RULES, "--batch-size", 4, *options]
        return spacy_cli("relext", "extract", *arguments, stdin=stdin)

    return run


@pytest.fixture
def make_corpus(tmp_path, monkeypatch):
    """Make a folder of three files, each a shard of ten records with the ids "0" to "29".

    `changes` maps an id to keys for its record, or to a line that replaces it.
    """
    monkeypatch.setattr("spacy_relext.mining.inputs.SHARD_BYTES", 1)
    monkeypatch.setattr("spacy_relext.mining.spool.CHECKPOINT_SECONDS", 0)

    def line(number, change):
        record = {"id": str(number), "text": f"Case {number}. Lithium caused tremor."}
        return change if isinstance(change, str) else json.dumps(record | change)

    def make(changes=None):
        folder = tmp_path / "corpus"
        folder.mkdir()
        for file in range(3):
            numbers = range(file * 10, file * 10 + 10)
            lines = [line(number, (changes or {}).get(number, {})) for number in numbers]
            (folder / f"{file}.jsonl").write_text("\n".join(lines) + "\n")
        return folder

    return make


@pytest.fixture
def in_child():
    """Run a function in a forked process, and give its exit status."""

    def run(function):
        child = multiprocessing.get_context("fork").Process(target=function)
        child.start()
        child.join()
        return child.exitcode

    return run


@pytest.fixture
def content():
    """Give the bytes of an output's files and of its errors file."""

    def read(output):
        files = sorted(output.iterdir()) if output.is_dir() else [output]
        errors = output.with_name(f"{output.name}.errors.jsonl")
        return [file.read_bytes() for file in (*files, errors) if file.exists()]

    return read
