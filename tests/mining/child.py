"""Run a command with `arguments`, under the `mishaps` that a test asks for."""

import multiprocessing
import os
import resource
import signal
import sys
from itertools import count

from spacy.cli import app
from typer.testing import CliRunner

import spacy_relext.cli  # noqa: F401  (adds `spacy relext`)
from spacy_relext.mining import checkpoints, shards

arguments, mishaps = globals()["arguments"], globals()["mishaps"]
shards.SHARD_BYTES, checkpoints.CHECKPOINT_SECONDS = 1, 0
moments, replace = count(), os.replace


def maybe_die():
    if next(moments) == mishaps.get("killed_at_rename"):
        os.kill(os.getpid(), signal.SIGKILL)


os.replace = lambda *paths: (maybe_die(), replace(*paths), maybe_die())
if size := mishaps.get("disk_size"):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
# This process has no threads, and its workers start at once this way.
multiprocessing.set_start_method("fork", force=True)
result = CliRunner().invoke(
    app, list(map(str, arguments)), input=mishaps.get("stdin"), catch_exceptions=False
)
sys.stderr.write(result.stderr)
sys.exit(result.exit_code)
