import pytest
import spacy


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
