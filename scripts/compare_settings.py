"""Train a config with each of several settings and seeds, and score it with given entities.

A setting is KEY=VALUE, with the key counted from [components.relation_extractor]. With
--steps, each run has that many steps and no checkpoint before the last.
"""

import json
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
import typer
from spacy.cli.train import train

from spacy_relext import evaluate, read_records


def main(
    config: Path, test: Path, settings: list[str], seeds: str = "0,1,2", steps: int = 0
) -> None:
    shorter = {"training.max_steps": steps, "training.eval_frequency": steps} if steps else {}
    print("setting\tseed\tdev micro\tdev macro\ttest micro\ttest macro")
    for seed in map(int, seeds.split(",")):
        for setting in settings:
            key, value = setting.split("=")
            changes = {f"components.relation_extractor.{key}": json.loads(value)}
            with TemporaryDirectory() as folder, redirect_stdout(StringIO()):
                train(config, folder, overrides=changes | shorter | {"system.seed": seed})
                nlp = spacy.load(Path(folder, "model-best"))
            scores = [
                evaluate(nlp, read_records(path), given_entities=True).by_mention.to_json()
                for path in (nlp.config["paths"]["dev"], test)
            ]
            cells = [
                f"{100 * side[mean]['f']:.1f}" for side in scores for mean in ("micro", "macro")
            ]
            print(setting, seed, *cells, sep="\t", flush=True)


if __name__ == "__main__":
    typer.run(main)
