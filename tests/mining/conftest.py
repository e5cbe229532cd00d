import json
import multiprocessing
import runpy
from pathlib import Path

import pytest
import spacy

RULES = Path(__file__).with_name("rules.py")

# Every process that a test starts is then spared the seconds that these take to import.
multiprocessing.set_forkserver_preload(["spacy_relext.mining", "spacy_transformers"])


@pytest.fixture(scope="session")
def rules_path(tmp_path_factory):
    """A pipeline of rules, whose results are known. It needs `rules.py` as its code."""
    spacy.util.import_file("python_code", RULES)
    nlp = spacy.blank("xx")  # Loads faster than English.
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


def command(model, inputs, output, *options):
    rules = ["--code", RULES, "--batch-size", 4]
    return ["relext", "extract", model, inputs, "-o", output, *rules, *options]


@pytest.fixture
def extract(spacy_cli, rules_path):
    """Run `spacy relext extract` with the rules, in batches of four."""

    def run(inputs, output, *options, model=rules_path, stdin=None):
        return spacy_cli(*command(model, inputs, output, *options), stdin=stdin)

    return run


@pytest.fixture
def make_corpus(tmp_path, monkeypatch):
    """Make a folder of three files, each a shard of ten records with the ids "0" to "29".

    `changes` maps an id to keys for its record, or to a line that replaces it.
    """
    monkeypatch.setattr("spacy_relext.mining.shards.SHARD_BYTES", 1)
    monkeypatch.setattr("spacy_relext.mining.checkpoints.CHECKPOINT_SECONDS", 0)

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
def extract_in_child(rules_path):
    """Like `extract`, in a process that may die. Gives its exit status; `child.py` has the rest."""

    def run(inputs, output, *options, **mishaps):
        settings = {"arguments": command(rules_path, inputs, output, *options), "mishaps": mishaps}
        script = str(RULES.with_name("child.py"))
        child = multiprocessing.Process(target=runpy.run_path, args=(script, settings))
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
