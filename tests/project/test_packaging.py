"""The wheels of the library and of a trained pipeline, installed outside the checkout."""

import os
import runpy
import shutil
import subprocess
import sys
from importlib.metadata import Distribution
from zipfile import ZipFile

import pytest
from build import ProjectBuilder


@pytest.fixture(scope="module")
def library_wheel(root, tmp_path_factory):
    # From a copy, since building leaves files behind.
    source = tmp_path_factory.mktemp("source")
    for name in ("pyproject.toml", "setup.cfg", "README.md", "LICENSE"):
        shutil.copy(root / name, source)
    shutil.copytree(root / "spacy_relext", source / "spacy_relext")
    return ProjectBuilder(source).build("wheel", source / "dist")


@pytest.fixture(scope="module")
def site(root, library_wheel, trained_path, tmp_path_factory):
    """A folder into which both wheels are installed."""
    folder = tmp_path_factory.mktemp("installed")
    (folder / "card.md").write_text("# The model card\n")
    build_wheel = runpy.run_path(str(root / "scripts/package.py"))["build_wheel"]
    wheel = build_wheel(trained_path, folder, folder / "card.md", "1.2.3")
    assert wheel.name == "en_relext_cdr-1.2.3-py3-none-any.whl"
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-compile"]
    subprocess.run([*pip, "--target", folder / "site", library_wheel, wheel], check=True)
    return folder / "site"


def test_the_library_wheel_has_every_file_of_the_package_and_no_other(root, library_wheel):
    files = (path for path in (root / "spacy_relext").rglob("*.*") if path.suffix != ".pyc")
    with ZipFile(library_wheel) as wheel:
        shipped = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert shipped == {path.relative_to(root).as_posix() for path in files}


def test_the_pipeline_requires_the_library_and_has_the_model_card(site):
    package = Distribution.at(site / "en_relext_cdr-1.2.3.dist-info")
    assert any(name.replace("_", "-").startswith("spacy-relext<") for name in package.requires)
    assert "# The model card" in package.read_text("METADATA")


def test_once_installed_the_pipeline_runs_and_the_library_trains(root, site, tmp_path):
    script = """if True:
        import runpy, sys
        from pathlib import Path
        import spacy

        [relation] = spacy.load("en_relext_cdr")("Ibuprofen caused a rash.")._.relations
        assert (relation.head.text, relation.label) == ("Ibuprofen", "causes")
        trained = runpy.run_path(sys.argv[1])["train_demo"](Path("trained"), steps=2)
        assert spacy.load(trained).get_pipe("relation_extractor").labels == ("causes", "treats")
        assert Path(sys.modules["spacy_relext"].__file__).is_relative_to(sys.argv[2])
    """
    subprocess.run(
        [sys.executable, "-c", script, root / "scripts/demo.py", site],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(site)},
        check=True,
        timeout=300,
    )
