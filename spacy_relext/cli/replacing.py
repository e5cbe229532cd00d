"""Pages and metrics replace earlier ones of their kind, and no other file unless asked."""

from contextlib import AbstractContextManager
from pathlib import Path

from ..formats.common.files import atomic_output
from ..formats.common.inputs import Paths

PAGE_OPENING = b"<!doctype html><!-- spacy-relext -->"
METRICS_OPENING = b'{"written_by":"spacy-relext"'


def replacing(
    path: Path, opening: bytes, *, overwrite: bool, inputs: Paths = ()
) -> AbstractContextManager[Path]:
    """Like `atomic_output`, but a file that starts with `opening`, spacing aside, may go."""
    if path.is_file() and not overwrite:
        with path.open("rb") as file:
            overwrite = b"".join(file.read(100).split()).startswith(b"".join(opening.split()))
    return atomic_output(path, overwrite=overwrite, inputs=inputs)
