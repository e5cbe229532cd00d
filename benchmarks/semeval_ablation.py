"""Train variants of configs/joint_blstm.cfg on SemEval-2010 task 8, and print their macro-F1."""

import argparse
import time
from pathlib import Path

import spacy
from spacy.cli.train import train
from spacy.util import load_config
from thinc.api import Config

from spacy_relext import read_records
from spacy_relext.pipeline.evaluation import evaluate

CONFIG = Path(__file__).parent.parent / "configs/joint_blstm.cfg"
# Whether the relation network reads the tagger's states, its heads, and `rare_label_boost`.
VARIANTS = {
    "blstm": (False, 0, 0.0),
    "states": (True, 0, 0.0),
    "attention": (False, 4, 0.0),
    "both": (True, 4, 0.0),
    "boost": (True, 4, 0.5),
}


def variant_config(states: bool, heads: int, boost: float, seed: int) -> Config:
    config = load_config(CONFIG, overrides={"system.seed": seed}, interpolate=True)
    components = config["components"]
    extractor = components["relation_extractor"]
    extractor["model"]["network"]["heads"] = heads
    extractor["rare_label_boost"] = boost
    if not states:
        extractor["model"]["tok2vec"] = components["tok2vec"]["model"]["embed"]
        del components["tok2vec"], components["ner"]
        config["nlp"]["pipeline"] = list(components)
    return config


def macro_f(nlp: spacy.Language, data: Path | str) -> str:
    scores = evaluate(nlp, read_records(data), given_entities=True).to_json()
    return f"{100 * scores['relations']['by_mention']['macro']['f']:.2f}"


def run(variants: list[str], seeds: list[int], output: Path, test: Path | None) -> None:
    for seed in seeds:
        for name in variants:
            folder = output / f"{name}-{seed}"
            folder.mkdir(parents=True, exist_ok=True)
            config = variant_config(*VARIANTS[name], seed)
            config.to_disk(folder / "config.cfg")
            start = time.process_time()
            train(folder / "config.cfg", folder)
            minutes = (time.process_time() - start) / 60
            nlp = spacy.load(folder / "model-best")
            scores = f"dev {macro_f(nlp, config['paths']['dev'])}"
            scores += f", test {macro_f(nlp, test)}" if test else ""
            print(f"RESULT {name}, seed {seed}: {scores}, {minutes:.1f} CPU minutes", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[0])
    parser.add_argument("--output", type=Path, default=Path("training/semeval-ablation"))
    parser.add_argument("--test", type=Path, help="TEST_FILE_FULL.TXT; without it, only dev")
    run(**vars(parser.parse_args()))
