"""Write a stream of records to a file or folder."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path

from ...records import Record
from ...records.errors import RelextError
from .files import atomic_output, is_stream
from .registry import able_to, format_name, formats
from .report import Report
from .source import STANDARD_STREAM, plain_name
from .target import Target


def write_records(
    records: Iterable[Record],
    path: str | Path,
    *,
    format: str | None = None,
    report: Report | None = None,
    overwrite: bool = False,
    lang: str = "en",
) -> None:
    """Write records to a file, a folder (brat), or "-" for standard output.

    The format comes from the name unless `format` gives it, and `.gz` compresses. The output
    appears only once it is whole. `report` collects what the format cannot hold; without one,
    that gives a warning. `lang` chooses the tokenizer for `.spacy` and Prodigy.
    """
    path = Path(path)
    format = format_name(format, able_to("write")) if format else format_from_name(path)
    check_output(path, format)
    notes = report or Report()
    is_piped = path == STANDARD_STREAM
    with nullcontext(path) if is_piped else atomic_output(path, overwrite=overwrite) as draft:
        target = Target("standard output" if is_piped else str(path), draft, notes, lang)
        if write := formats()[format].write:
            write(_tracked(records, target), target)
        for ending, text in () if is_stream(path) else target.beside.items():
            with atomic_output(plain_name(path).with_suffix(ending), overwrite=overwrite) as other:
                other.write_text(text, "utf-8")
    if report is None:
        notes.warn_of_losses()


def format_from_name(path: Path) -> str:
    if path == STANDARD_STREAM:
        return "jsonl"
    for name in able_to("write"):
        if plain_name(path).name.lower().endswith(formats()[name].output_endings):
            return name
    raise RelextError(
        f"Cannot tell the format from the name {path}. End it in .jsonl, .spacy, .pubtator, .xml "
        f"or .bioc.json, or pass --to with one of {', '.join(sorted(able_to('write')))}."
    )


def check_output(path: Path, format: str) -> None:
    if format != "brat":
        if path.is_dir():
            raise RelextError(f"{path} is a folder, and {format} is written to a file.")
    elif path == STANDARD_STREAM or path.is_file():
        raise RelextError(f"brat is written to a folder, and {path} is not one.")
    elif path.is_dir():
        for entry in path.iterdir():
            is_text = entry.suffix == ".txt" and entry.with_suffix(".ann").exists()
            if not (
                is_text
                or entry.suffix == ".ann"
                or entry.name in ("annotation.conf", "visual.conf")
            ):
                raise RelextError(
                    f"Writing brat would replace the folder {path}, which holds {entry.name}. "
                    "Choose a new folder."
                )


def _tracked(records: Iterable[Record], target: Target) -> Iterator[Record]:
    for number, record in enumerate(records, 1):
        target.document = record.id or str(number)
        yield record
        target.report.written += 1
