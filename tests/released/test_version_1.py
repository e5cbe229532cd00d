"""What commit 4bfc607 saved still opens whole, and predicts as it did.

The archive holds the five shipped configs and a fine-tuned pipeline, shrunk and trained by that
commit on the demo corpus with made-up ids, two corpora, and what that commit read and predicted.
"""

import json
import re
import tarfile
from pathlib import Path

import pytest
import spacy

from spacy_relext import input_doc, read_records, to_record
from spacy_relext.records.json_form import record_from_json, record_to_json

PIPELINES = ["sor", "sor_paper", "sor_trf", "joint_blstm", "semeval_trf", "fine_tuned"]
ARCHITECTURES = """AttentionClassifier BLSTMEncoder BRANEncoder CRFTagger FeatureScorer IfVectors
MentionMarkers RelationModel SecondOrderScorer Tok2VecTransformer TransformerModel WordEmbed"""


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("version_1")
    with tarfile.open(Path(__file__).with_name("version_1.tar.xz")) as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture(scope="module")
def expected(saved):
    return json.loads((saved / "expected.json").read_text())


def scores(record):
    return {(r.head, r.label, r.tail): r.score for r in record.relations}


def test_the_pipelines_use_every_architecture_of_that_release(saved):
    configs = "".join((saved / name / "config.cfg").read_text() for name in PIPELINES)
    assert set(ARCHITECTURES.split()) <= set(re.findall(r"spacy-relext\.(\w+)\.v1", configs))


@pytest.mark.parametrize("name", PIPELINES)
@pytest.mark.parametrize("resaved", [False, True])
def test_a_pipeline_gives_the_same_relations_and_scores(saved, expected, name, resaved, tmp_path):
    nlp, known = spacy.load(saved / name), expected["pipelines"][name]
    if resaved:
        nlp.to_disk(tmp_path)
        nlp = spacy.load(tmp_path)
    extractor = nlp.get_pipe("relation_extractor")
    assert extractor.thresholds() == known["thresholds"]
    extractor.threshold = 0.0
    for kind in ("raw", "given"):
        for then in map(record_from_json, known[kind]):
            now = to_record(nlp(input_doc(nlp, then, given_entities=kind == "given")))
            assert now.entities == then.entities
            assert scores(now) == pytest.approx(scores(then), abs=1e-4)


@pytest.mark.parametrize("name", ["corpus.spacy", "corpus.jsonl"])
def test_a_corpus_opens_whole(saved, expected, name):
    assert list(map(record_to_json, read_records(saved / name))) == expected["records"]
