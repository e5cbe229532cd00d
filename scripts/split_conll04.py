"""Write the three parts of CoNLL04's one file as files of their own, in SpERT's layout."""

import argparse
from pathlib import Path

import srsly

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("output", type=Path, help="the folder to write to")
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    for part, sentences in srsly.read_json(arguments.corpus).items():
        srsly.write_json(arguments.output / f"{part}.json", sentences)
