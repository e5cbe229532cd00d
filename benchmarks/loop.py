"""spaCy's training loop without its scoring and saving, for benchmarks that train many models."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from common import ROOT
from spacy import registry
from spacy.language import Language
from spacy.training import Example
from spacy.training.loop import create_train_batches
from spacy.util import fix_random_seed, load_config, load_model_from_config


def relations_only(overrides: dict[str, Any]) -> Language:
    """The recommended pipeline without its tagger and linker."""
    own = {
        "nlp.pipeline": ["tok2vec", "relation_extractor"],
        "paths.hierarchy": str(ROOT / "corpus/mesh_tree.tsv"),
    }
    config = load_config(ROOT / "configs/sor.cfg", own)
    for name, value in overrides.items():
        *path, key = name.split(".")
        section = config
        for part in path:
            section = section[part]
        section[key] = value
    return load_model_from_config(config, auto_fill=True)


def training_steps(nlp: Language, examples: list[Example]) -> Iterator[Any]:
    """Initialise and train as the config says. After each step, yield the averaged weights."""
    settings = nlp.config.interpolate()["training"]
    tools = registry.resolve({name: settings[name] for name in ("batcher", "optimizer")})
    optimizer = tools["optimizer"]
    fix_random_seed(settings["seed"])
    nlp.initialize(lambda: examples, sgd=optimizer)
    batches = create_train_batches(nlp, lambda _: examples, tools["batcher"], 0)
    for _, batch in islice(batches, settings["max_steps"]):
        nlp.update(batch, drop=settings["dropout"], sgd=optimizer)
        optimizer.step_schedules()
        yield optimizer.averages
