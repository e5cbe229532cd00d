"""Write outputs so that they appear whole or not at all."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...records.errors import RelextError


@contextmanager
def atomic_output(path: str | Path, *, overwrite: bool = False) -> Iterator[Path]:
    """Give a temporary path at which to make a file or folder, and move it to `path` on success.

    Without `overwrite`, anything at `path` but an empty folder is an error. With it, a folder
    replaces the old folder whole. A file never replaces a folder.
    """
    path = Path(path)
    if path.is_char_device() or path.is_fifo():
        yield path
        return
    _check_free(path, overwrite)
    final = path.resolve()
    final.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".relext-", dir=final.parent) as scratch:
        draft = Path(scratch, path.name or final.name)
        yield draft
        _check_free(path, overwrite)
        if final.exists() and final.is_dir() != draft.is_dir():
            kinds = ("folder", "file") if final.is_dir() else ("file", "folder")
            raise RelextError("{} is a {}, and the output is a {}.".format(path, *kinds))
        if final.is_dir():
            final.rename(draft.with_name(f"{draft.name}.old"))
        elif final.exists():
            # Clinical notes that were private stay private.
            draft.chmod(final.stat().st_mode)
        draft.replace(final)


def _check_free(path: Path, overwrite: bool) -> None:
    taken = any(path.iterdir()) if path.is_dir() else path.exists()
    if taken and not overwrite:
        raise RelextError(f"{path} already exists. Choose another output, or pass --overwrite.")
