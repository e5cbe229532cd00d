"""Run every speed benchmark on one thread, and print the tables of docs/speed.md."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from common import ROOT
from peer import add_arguments


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default=ROOT / "training/cdr/model-best")
    parser.add_argument("--skip", nargs="+", default=[], help="benchmarks to leave out, by name")
    add_arguments(parser)
    arguments = parser.parse_args()
    model, test = arguments.model, ROOT / "corpus/cdr/test.spacy"
    peer = ["--peer", arguments.peer, "--peer-code", arguments.peer_code] if arguments.peer else []
    benchmarks = {
        "throughput": [model, *peer],
        "long_documents": [model],
        "second_order": [],
        "interfaces": [model],
        "convert": [test],
        "review": [model, test],
        "extract": [model, test],
        **({"training": peer} if peer else {}),
    }
    environment = os.environ | {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
    for name, options in benchmarks.items():
        if name not in arguments.skip:
            print(f"\n## {name}\n", flush=True)
            command = [sys.executable, Path(__file__).with_name(f"{name}.py"), *options]
            subprocess.run(command, check=True, env=environment)


if __name__ == "__main__":
    main()
