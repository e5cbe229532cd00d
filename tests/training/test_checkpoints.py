import pytest
import spacy
from spacy.cli.train import train

from spacy_relext import evaluate, write_records
from spacy_relext.starter import prepare_training


@pytest.mark.parametrize(
    "ending", [{"max_steps": 41}, {"max_steps": 0, "max_epochs": 4}], ids=["steps", "epochs"]
)
def test_model_best_is_trained_in_a_run_shorter_than_eval_frequency(demo_train, tmp_path, ending):
    write_records(demo_train[:100], tmp_path / "data.jsonl")
    config = prepare_training(tmp_path / "data.jsonl", tmp_path, vectors="none").config
    settings = ending | {"eval_frequency": 1000, "optimizer.learn_rate.peak": 0.01}
    train(config, tmp_path, overrides={f"training.{key}": value for key, value in settings.items()})
    best = spacy.load(tmp_path / "model-best")
    assert evaluate(best, demo_train[:100]).by_mention.micro.f > 0.4
