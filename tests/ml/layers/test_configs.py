"""spaCy's own commands on every shipped config."""

from pathlib import Path

import pytest
import srsly
from spacy.util import load_config

from spacy_relext import write_records

CONFIGS = sorted((Path(__file__).parents[3] / "configs").glob("*.cfg"))
every_config = pytest.mark.parametrize("config", CONFIGS, ids=lambda path: path.stem)


@pytest.fixture(scope="module")
def corpus(trainer, tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    write_records(trainer.records[::3], folder / "train.spacy")
    write_records(trainer.dev[::6], folder / "dev.spacy")
    return folder


@pytest.fixture
def overrides(config, corpus, tiny_encoder):
    paths = dict.fromkeys(load_config(config)["paths"], "null")
    paths |= {"train": corpus / "train.spacy", "dev": corpus / "dev.spacy"}
    paths |= {"pretrained": tiny_encoder}
    return [word for name, path in paths.items() for word in (f"--paths.{name}", path)]


@every_config
@pytest.mark.parametrize("command", ["config", "data"])
def test_spacy_debug(spacy_cli, config, overrides, command):
    result = spacy_cli("debug", command, config, *overrides)
    assert result.exit_code == 0, result.output


@every_config
def test_spacy_debug_model(spacy_cli, config, overrides):
    for component in load_config(config)["nlp"]["pipeline"]:
        if component in ("ner", "relation_extractor") and config.stem + component != "sor_paperner":
            result = spacy_cli("debug", "model", config, component, *overrides)
            assert "model looks good" in result.output


@every_config
def test_spacy_train_and_evaluate(spacy_cli, config, overrides, corpus, tmp_path):
    steps = ["--training.max_steps", 2, "--training.eval_frequency", 2]
    result = spacy_cli("train", config, "--output", tmp_path, *overrides, *steps)
    assert result.exit_code == 0, result.output

    scores = tmp_path / "scores.json"
    result = spacy_cli("evaluate", tmp_path / "model-best", corpus / "dev.spacy", "-o", scores)
    assert result.exit_code == 0, result.output
    assert srsly.read_json(scores)["rel_per_label"].keys() == {"causes", "treats"}
