"""Find the files to read, and the files that belong with them."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from ...records.errors import RelextError
from .registry import able_to, format_name, formats
from .report import Cursor, Report
from .source import STANDARD_STREAM, plain_name, suffix

Paths = str | Path | Iterable[str | Path]
Exists = Callable[[Path, str, str], bool]

# Where i2b2's releases keep each kind of file, seen from the folder of another kind.
_I2B2_FOLDERS = {
    ".txt": (".", "../txt", "..", "../../test_data"),
    ".con": (
        ".",
        "concept",
        "../concept",
        "../concepts",
        "../reference_standard_for_test_data/concepts",
    ),
    ".rel": (".", "../rel"),
}
_CHEMPROT = re.compile(r"(.*)(?:abstract?s|entities|relations|gold_standard)(_gs)?")
# Files that describe a folder's data, or that were written beside it.
_NOT_DATA = re.compile(
    r"(?i)(read_?me|licen[cs]e|copying|changelog)([._-].*)?\.(txt|text)|.*\.config\.xml|typesystem\.xml"
)


def input_files(
    paths: Paths, format: str | None = None, *, report: Report | None = None
) -> list[Path]:
    """List the files that `read_records` can read independently, in the order it reads them.

    Folders are searched to any depth. A file that only accompanies another, such as brat's
    `.txt`, gives way to that other file.
    """
    format = format and format_name(format, able_to("read"))
    units: dict[Path, Path] = {}
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        if path.is_dir():
            found = list(_folder_units(path, format, report or Report()))
            if not found:
                raise RelextError(f"The folder {path} has no {format or 'readable'} files.")
        elif path == STANDARD_STREAM or path.exists():
            found = [_unit(path, format)]
        else:
            raise RelextError(f"There is no file or folder {path}.")
        for unit in found:
            units.setdefault(unit.absolute(), unit)
    return list(units.values())


def _is_file(parent: Path, relative: str, name: str) -> bool:
    return Path(os.path.normpath(parent / relative), name).is_file()


def sibling(
    path: Path, new_suffix: str, folders: Iterable[str] = (".",), exists: Exists = _is_file
) -> Path | None:
    """Find the file with the same stem and another suffix, compressed or not."""
    parent, stem = path.parent, plain_name(path).stem
    for folder in folders:
        for ending in (new_suffix, f"{new_suffix}.gz", new_suffix.upper()):
            if exists(parent, folder, stem + ending):
                return Path(os.path.normpath(parent / folder), stem + ending)
    return None


def i2b2_sibling(path: Path, new_suffix: str, exists: Exists = _is_file) -> Path | None:
    return sibling(path, new_suffix, _I2B2_FOLDERS[new_suffix], exists)


def relationships_file(path: Path) -> Path | None:
    """Find ChemDisGene's `X_relationships.tsv` from its `X_abstracts.txt`."""
    return _renamed(path, "abstracts", "relationships", ".tsv")


def chemprot_sibling(path: Path, kind: str, exists: Exists = _is_file) -> Path | None:
    """Find a set's "abstracts", "entities" or "relations" table from another of the three."""
    stem = plain_name(path).stem
    if suffix(path) != ".tsv" or not (match := _CHEMPROT.fullmatch(stem)):
        return None
    # DrugProt's release has the second spelling.
    words = {"abstracts": ("abstracts", "abstracs"), "relations": ("relations", "gold_standard")}
    endings = (match[2] or "", "", "_gs")
    names = (f"{match[1]}{word}{end}.tsv" for word in words.get(kind, [kind]) for end in endings)
    return next(
        filter(None, (sibling(path.with_name(n), ".tsv", exists=exists) for n in names)), None
    )


def _renamed(path: Path, old: str, new: str, new_suffix: str) -> Path | None:
    stem = plain_name(path).stem
    if not stem.endswith(old):
        return None
    return sibling(path.with_name(f"{stem.removesuffix(old)}{new}{new_suffix}"), new_suffix)


def _unit(path: Path, format: str | None, exists: Exists = _is_file) -> Path:
    """The file through which this one is read."""
    ending = suffix(path)
    unit = None
    if format in (None, "brat") and ending in (".txt", ".a2"):
        unit = sibling(path, ".ann", exists=exists) or sibling(path, ".a1", exists=exists)
    if format in (None, "i2b2") and ending in (".txt", ".rel"):
        unit = unit or i2b2_sibling(path, ".con", exists)
    if format in (None, "pubtator") and ending == ".tsv":
        unit = _renamed(path, "relationships", "abstracts", ".txt")
    if format in (None, "chemprot") and ending == ".tsv" and not unit:
        is_set = chemprot_sibling(path, "entities", exists)
        unit = is_set and chemprot_sibling(path, "abstracts", exists)
    return unit or path


def _folder_units(folder: Path, format: str | None, report: Report) -> Iterator[Path]:
    wanted = [formats()[format]] if format else formats().values()
    suffixes = {ending for known in wanted for ending in known.suffixes}

    # Listing a folder once is far quicker than asking after each file's possible companions.
    @lru_cache(maxsize=64)
    def names(parent: Path, relative: str) -> set[str]:
        place = Path(os.path.normpath(parent / relative))
        return {path.name for path in place.glob("*")}

    for path in _walk(folder):
        unit = _unit(path, format, lambda parent, relative, name: name in names(parent, relative))
        ending = suffix(unit)
        if ending == ".tsv" and plain_name(unit).stem.endswith("_relationships"):
            Cursor(str(path), report).lost("files of relations whose abstracts are missing")
        elif _NOT_DATA.fullmatch(unit.name):
            Cursor(str(path), report).repaired("files such as README.txt, skipped")
        elif ending in suffixes:
            yield unit
        elif ending != ".conf":
            Cursor(str(path), report).lost("files skipped because of their extension")


def _walk(folder: Path, parents: tuple[Path, ...] = ()) -> Iterator[Path]:
    if folder.resolve() in parents:
        return
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        if path.name.startswith((".", "__MACOSX")):
            continue
        if path.is_dir():
            yield from _walk(path, (*parents, folder.resolve()))
        else:
            yield path
