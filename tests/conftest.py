import os
import random
import re
import runpy
import string
from collections import Counter
from pathlib import Path

import pytest
import spacy
import torch
from hypothesis import settings
from spacy.cli import app
from thinc.api import fix_random_seed
from typer.testing import CliRunner

import spacy_relext.cli  # noqa: F401  (adds `spacy relext`)
from spacy_relext import Entity, Mention, Record, Relation, input_doc, read_records, to_record
from spacy_relext.training.corpus import make_example
from spacy_relext.training.optimizer import make_adam

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The folder of corpora and sample files, which are not part of the project."""
    folder = os.environ.get("RELEXT_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("RELEXT_TEST_DATA names no folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def spacy_cli():
    """Run `spacy ...` in this process, which saves the seconds that start-up takes."""

    def run(*args, stdin=None):
        arguments = [str(arg) for arg in args]
        return CliRunner().invoke(app, arguments, input=stdin, catch_exceptions=False)

    return run


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def trained_path(root, tmp_path_factory):
    """The recommended pipeline, briefly trained on the demo corpus: `causes` and `treats`."""
    train_demo = runpy.run_path(str(root / "scripts/demo.py"))["train_demo"]
    return train_demo(tmp_path_factory.mktemp("trained"), steps=200)


WIDTH = 32
EMBED = {"@architectures": "spacy-relext.WordEmbed.v1", "width": WIDTH, "rows": 2000}
LISTENER = {"@architectures": "spacy.Tok2VecListener.v1", "width": WIDTH}


class Kit:
    """Builds records and small pipelines, and trains those in about a second."""

    @staticmethod
    def record(marked, *relations, **fields):
        """'[Lithium|Chemical|D1] caused [tremor|Disease]', then (head, label, tail) triples."""
        text, entities = "", {}
        for index, part in enumerate(re.split(r"[\[\]]", marked)):
            name, label, kb_id = [*part.split("|"), None, None][:3]
            if label:
                entity = entities.setdefault(kb_id or index, Entity(label, [], kb_id))
                entity.mentions.append(Mention(len(text), len(text) + len(name)))
            text += name
        links = [Relation(head, tail, label) for head, label, tail in relations]
        return Record(text, **{"entities": list(entities.values()), "relations": links} | fields)

    @staticmethod
    def pipeline(*, listening=False, network=None, **settings):
        """With `listening`, an encoder that `ner` and the extractor share."""
        nlp = spacy.blank("en")
        if listening:
            nlp.add_pipe("tok2vec", config={"model": EMBED})
            nlp.add_pipe("ner", config={"model": {"tok2vec": LISTENER}})
        encoder = {"@architectures": "spacy-relext.BLSTMEncoder.v1", "width": WIDTH}
        scorer = {"width": 16, "pair_width": 32, "encoder": encoder} | (network or {})
        model = {
            "@architectures": "spacy-relext.RelationModel.v1",
            "tok2vec": LISTENER if listening else EMBED,
            "network": {"@architectures": "spacy-relext.SecondOrderScorer.v1", **scorer},
            "features": {"@architectures": "spacy-relext.FeatureScorer.v1", "buckets": 4096},
        }
        nlp.add_pipe("relation_extractor", config={"model": model, **settings})
        return nlp

    @staticmethod
    def examples(nlp, records):
        given = "ner" not in nlp.pipe_names
        return [make_example(nlp, record, given_entities=given) for record in records]

    @classmethod
    def train(cls, records, *, steps=50, optimizer=None, seed=0, nlp=None, **settings):
        fix_random_seed(seed)
        nlp = nlp or cls.pipeline(**settings)
        examples = cls.examples(nlp, records)
        nlp.initialize(lambda: examples)
        optimizer = optimizer or make_adam(0.02, averaging=0.0)
        for _ in range(steps):
            nlp.update(random.sample(examples, min(len(examples), 16)), sgd=optimizer)
        return nlp

    @staticmethod
    def run(nlp, record):
        return nlp(input_doc(nlp, record, given_entities=True))

    @classmethod
    def found(cls, nlp, record):
        """The (head, label, tail) triples that are predicted for a record's entities."""
        return sorted((r.head, r.label, r.tail) for r in to_record(cls.run(nlp, record)).relations)

    @staticmethod
    def scores(doc):
        """Scores by a key that does not depend on the order of the entities."""
        return {(*r.head.offsets, r.label, *r.tail.offsets): r.score for r in doc._.relations}


@pytest.fixture(scope="session")
def kit():
    return Kit


@pytest.fixture(scope="session")
def demo_train(root):
    return list(read_records(root / "assets/demo/train.jsonl"))


@pytest.fixture(scope="session")
def demo_dev(root):
    return list(read_records(root / "assets/demo/dev.jsonl"))


@pytest.fixture(scope="session")
def tiny_encoder(demo_train, tmp_path_factory):
    """The folder of an untrained BERT, 32 wide, that reads 64 pieces at most."""
    from transformers import BertConfig, BertModel, BertTokenizerFast

    folder = tmp_path_factory.mktemp("encoder")
    words = Counter(w.strip(".,") for r in demo_train for w in r.text.lower().split())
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
