"""Write outputs so that they appear whole or not at all."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...records.errors import RelextError
from .inputs import Paths, input_files
from .source import STANDARD_STREAM

# `Path` turns the two slashes of s3://bucket into one. A single letter is a Windows drive.
_ADDRESS = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:[/\\]")


def check_free(path: str | Path, *, overwrite: bool = False, inputs: Paths = ()) -> None:
    """Refuse an output that is a remote address, that exists, or that is or holds an input.

    An empty folder, a pipe and "-" are free. `overwrite` frees anything but an input.
    """
    if _ADDRESS.match(str(path)):
        raise RelextError(f"{path} is not a local path. Write to a local one, and copy that there.")
    path = Path(path)
    if is_stream(path) or not (any(path.iterdir()) if path.is_dir() else path.exists()):
        return
    # A brat text is an input too, though only its .ann is listed.
    own = [path] if path.is_dir() else [path, *input_files(path)]
    for file in input_files(inputs):
        if file != STANDARD_STREAM and (
            file.resolve().is_relative_to(path.resolve()) or any(map(file.samefile, own))
        ):
            raise RelextError(
                f"Writing {path} would replace the input {file}. Choose another output, outside "
                "any input folder."
            )
    if not overwrite:
        raise RelextError(f"{path} already exists. Choose another output, or pass --overwrite.")


def is_stream(path: Path) -> bool:
    return path == STANDARD_STREAM or path.is_char_device() or path.is_fifo()


@contextmanager
def atomic_output(
    path: str | Path, *, overwrite: bool = False, inputs: Paths = ()
) -> Iterator[Path]:
    """Give a temporary path at which to make a file or folder, and move it to `path` on success.

    `check_free` says what may be replaced. A folder replaces the old folder whole, and a file
    never replaces a folder.
    """
    check_free(path, overwrite=overwrite, inputs=inputs)
    path = Path(path)
    if path.is_char_device() or path.is_fifo():
        yield path
        return
    final = path.resolve()
    final.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".relext-", dir=final.parent) as scratch:
        draft = Path(scratch, path.name or final.name)
        yield draft
        check_free(path, overwrite=overwrite)
        if final.exists() and final.is_dir() != draft.is_dir():
            kinds = ("folder", "file") if final.is_dir() else ("file", "folder")
            raise RelextError("{} is a {}, and the output is a {}.".format(path, *kinds))
        if final.is_dir():
            final.rename(draft.with_name(f"{draft.name}.old"))
        elif final.exists():
            # Clinical notes that were private stay private.
            draft.chmod(final.stat().st_mode)
        draft.replace(final)
