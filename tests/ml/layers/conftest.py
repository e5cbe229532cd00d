import random
import string
from collections import Counter

import pytest
import torch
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


@pytest.fixture(scope="session")
def tiny_encoder(trainer, tmp_path_factory):
    """The folder of an untrained BERT, 32 wide, that reads 64 pieces at most."""
    from transformers import BertConfig, BertModel, BertTokenizerFast

    folder = tmp_path_factory.mktemp("encoder")
    words = Counter(w.strip(".,") for r in trainer.records for w in r.text.lower().split())
    letters = string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *string.punctuation]
    pieces += [f"##{letter}" for letter in letters] + [word for word in words if word.isalpha()]
    pieces = list(dict.fromkeys(pieces))
    (folder / "vocab.txt").write_text("\n".join(pieces))
    BertTokenizerFast.from_pretrained(folder).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "max_position_embeddings": 64}
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=1, num_attention_heads=2, **sizes)
    model = BertModel(config)
    # These stay frozen, and at the usual scale the position embeddings would soon drown them.
    torch.nn.init.normal_(model.get_input_embeddings().weight)
    model.save_pretrained(folder)
    return folder
