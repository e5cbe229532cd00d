import os
import runpy
from pathlib import Path

import pytest
from hypothesis import settings
from spacy.cli import app
from typer.testing import CliRunner

import spacy_relext.cli  # noqa: F401  (adds `spacy relext`)

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The folder of corpora and sample files, which are not part of the project."""
    folder = os.environ.get("RELEXT_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("RELEXT_TEST_DATA names no folder")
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
