from pathlib import Path

import pytest
import spacy
from spacy.cli.train import train as spacy_train
from spacy.util import load_config

from spacy_relext import read_records, write_records


@pytest.fixture
def demo(root):
    return list(read_records(root / "assets/demo/train.jsonl"))


@pytest.fixture
def init(spacy_cli, tmp_path):
    """Run the command on records, with no download. Gives its result and the config."""

    def run(records, *options, output="model"):
        write_records(records, tmp_path / "data.jsonl", overwrite=True)
        if not {"--base", "--encoder", "--vectors"} & set(options):
            options += ("--vectors", "none")
        folder = tmp_path / output
        result = spacy_cli("relext", "init", tmp_path / "data.jsonl", "-o", folder, *options)
        result.said = " ".join(result.output.split())
        result.path = folder / "config.cfg"
        result.config = None if result.exit_code else load_config(result.path, interpolate=True)
        return result

    return run


@pytest.fixture(scope="session")
def train():
    """`spacy train`, cut short."""

    def run(config: Path, steps: int):
        overrides = {"training.max_steps": steps, "training.eval_frequency": steps}
        spacy_train(config, config.parent / "trained", overrides=overrides)
        return spacy.load(config.parent / "trained/model-last")

    return run
