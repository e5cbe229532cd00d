"""Everything that a config can name is found with no import and no --code."""

import re
import subprocess
import sys
from configparser import ConfigParser
from importlib.metadata import distribution
from pathlib import Path

import pytest
import spacy

from spacy_relext.formats import READABLE

ROOT = Path(__file__).parents[2]
REGISTERED_NAME = re.compile(r"spacy-relext\.\w+\.v\d+")


def declared():
    setup = ConfigParser()
    setup.read(ROOT / "setup.cfg", encoding="utf-8")
    return sorted(
        (group, line.split(" = ")[0])
        for group, lines in setup["options.entry_points"].items()
        for line in lines.strip().splitlines()
    )


def run_python(script, *arguments):
    subprocess.run([sys.executable, "-c", script, *arguments], check=True, timeout=180)


@pytest.mark.parametrize(("group", "name"), declared())
def test_every_entry_point_resolves(group, name):
    [entry_point] = distribution("spacy-relext").entry_points.select(group=group, name=name)
    function = entry_point.load()
    if group == "spacy_factories":
        assert spacy.blank("en").add_pipe(name).name == name
    elif group == "spacy_relext_formats":
        assert name in READABLE
    elif group != "spacy_cli":
        assert REGISTERED_NAME.fullmatch(name)
        assert spacy.registry.get(group.partition("_")[2], name) is function


def test_every_name_in_the_source_the_configs_and_the_docs_is_an_entry_point():
    patterns = ["spacy_relext/**/*.py", "spacy_relext/**/*.jinja", "configs/*.cfg", "docs/*.md"]
    files = [path for pattern in [*patterns, "README.md"] for path in ROOT.glob(pattern)]
    used = {name for path in files for name in REGISTERED_NAME.findall(path.read_text("utf-8"))}
    assert used
    assert used - {name for _, name in declared()} == set()


def test_a_factory_called_relation_extractor_in_the_users_code_is_left_alone():
    """spaCy's tutorial has one. `spacy train` loads our commands before it loads --code."""
    run_python("""if True:
        import spacy, spacy_relext.cli
        from spacy.language import Language

        @Language.component("relation_extractor")
        def tutorial(doc):
            return doc

        nlp = spacy.blank("en")
        assert nlp.add_pipe("relation_extractor") is tutorial
        assert type(nlp.add_pipe("relext")).__name__ == "RelationExtractor"
    """)


def test_a_pipeline_loads_and_runs_with_no_import_of_ours_and_no_optional_library(trained_path):
    run_python(
        """if True:
        import sys
        for name in ["transformers", "spacy_transformers", "duckdb", "ray", "pyarrow", "pandas"]:
            sys.modules[name] = None  # Importing it now fails.

        import importlib.metadata
        load = importlib.metadata.EntryPoint.load
        importlib.metadata.EntryPoint.load = lambda point: (
            None if point.module.startswith("spacy_transformers") else load(point)
        )

        import spacy
        assert spacy.load(sys.argv[1])("Ibuprofen caused a rash.")._.relations
        """,
        trained_path,
    )
