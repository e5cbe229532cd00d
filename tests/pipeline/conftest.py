import random
import re

import pytest
import spacy
from thinc.api import fix_random_seed

from spacy_relext import Entity, Mention, Record, Relation, input_doc, read_records, to_record
from spacy_relext.training.corpus import make_example
from spacy_relext.training.optimizer import make_adam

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
def small_path(kit, demo_train, tmp_path_factory):
    """An extractor on its own, with the labels `causes` and `treats`."""
    path = tmp_path_factory.mktemp("small")
    kit.train(demo_train, steps=100).to_disk(path)
    return path


@pytest.fixture
def small(small_path):
    return spacy.load(small_path)


@pytest.fixture(scope="session")
def eager(small_path):
    """The same with a threshold of 0, so that it returns every candidate. Do not change it."""
    return spacy.load(small_path, config={"components.relation_extractor.threshold": 0.0})
