"""Split SemEval-2010 task 8's training file into train and dev. The task has no dev set."""

import argparse
import random
from pathlib import Path

from spacy_relext.formats import read_records, write_records

DEV_SENTENCES = 800


def split(training_file: Path, output: Path) -> None:
    records = list(read_records(training_file, format="semeval"))
    random.Random(0).shuffle(records)
    output.mkdir(parents=True, exist_ok=True)
    write_records(records[:DEV_SENTENCES], output / "dev.jsonl", overwrite=True)
    write_records(records[DEV_SENTENCES:], output / "train.jsonl", overwrite=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("training_file", type=Path, help="TRAIN_FILE.TXT")
    parser.add_argument("--output", type=Path, required=True, help="for train.jsonl and dev.jsonl")
    split(**vars(parser.parse_args()))
