import random

import pytest
from spacy.util import load_config, load_model_from_config
from thinc.api import fix_random_seed

from spacy_relext import evaluate, read_records
from spacy_relext.training.corpus import make_example
from spacy_relext.training.optimizer import make_adam


class Trainer:
    """Builds the shipped configs with changes, and trains them on the demo corpus."""

    def __init__(self, root):
        self.root = root
        self.records = list(read_records(root / "assets/demo/train.jsonl"))
        self.dev = list(read_records(root / "assets/demo/dev.jsonl"))

    def config(self, name, **paths):
        overrides = {f"paths.{key}": value and str(value) for key, value in paths.items()}
        return load_config(self.root / f"configs/{name}.cfg", overrides, interpolate=True)

    def start(self, config):
        fix_random_seed(0)
        nlp = load_model_from_config(config, auto_fill=True)
        nlp.initialize(lambda: [make_example(nlp, record) for record in self.records])
        return nlp

    def train(self, nlp, steps, *, records=None, optimizer=None, **options):
        examples = [make_example(nlp, record) for record in records or self.records]
        # Without pretraining, an encoder needs the full rate.
        optimizer = optimizer or make_adam(0.005, averaging=0.0, pretrained_scale=1.0)
        for _ in range(steps):
            nlp.update(random.sample(examples, min(len(examples), 16)), sgd=optimizer, **options)
        return nlp

    def f_score(self, nlp, *, given_entities=True):
        """On the training data: these tests ask whether a model learns, not how well."""
        scores = evaluate(nlp, self.records[:150], given_entities=given_entities).to_json()
        return scores["relations"]["by_mention"]["micro"]["f"]


@pytest.fixture(scope="session")
def trainer(root):
    return Trainer(root)
