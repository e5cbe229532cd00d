"""The folder in which a run collects its results, and from which it resumes.

`results` and `errors` only grow. `state` says how much of each is safely on disk and where in
the input that is; a resumed run cuts off the rest and does it again.
"""

import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..formats import BrokenRecord, Report
from ..formats.common.files import check_free
from ..formats.common.report import PLACES_SHOWN, Tally
from ..records.errors import RelextError
from ..records.json_form import Json
from .batches import Chunk, Position
from .output import Output

CHECKPOINT_SECONDS = 1.0


@dataclass
class Totals:
    """What was written, skipped and noted by the readers since the run first began."""

    documents: int = 0
    relations: int = 0
    skipped: int = 0
    notes: Report = field(default_factory=Report)

    def add(self, chunk: Chunk) -> None:
        self.documents += chunk.documents
        self.relations += chunk.relations
        self.skipped += len(chunk.broken)
        if chunk.notes:
            add_notes(self.notes, chunk.notes)


def add_notes(report: Report, other: Json) -> None:
    """Add the counts, repairs and losses of another report, given as a dict."""
    report.documents += other["documents"]
    report.mentions += other["mentions"]
    report.relations += other["relations"]
    for tallies, more in ((report.repaired, other["repaired"]), (report.lost, other["lost"])):
        for reason, found in more.items():
            tally = tallies.setdefault(reason, Tally())
            tally.count += found["count"]
            tally.places = [*tally.places, *found["places"]][:PLACES_SHOWN]


@dataclass
class State:
    fingerprint: dict[str, Any]
    overwrite: bool
    position: Position = field(default_factory=Position)
    totals: Totals = field(default_factory=Totals)
    sizes: dict[str, int] = field(default_factory=lambda: {"results": 0, "errors": 0})
    publishing: bool = False


class UnfinishedRun:
    def __init__(self, output: Output, state: State) -> None:
        self.output = output
        self.folder = output.folder
        self.parts = self.folder / "parts"
        self.state = state
        self._next_checkpoint = 0.0

    @property
    def has_work(self) -> bool:
        return self.state.position != Position() or any(self.parts.glob("*"))

    def start(self) -> None:
        (self.folder / "state").unlink(missing_ok=True)
        shutil.rmtree(self.parts, ignore_errors=True)
        self.parts.mkdir()
        for name in self.state.sizes:
            (self.folder / name).write_bytes(b"")
        self._append("results", self.output.header())
        self._save()

    def rewind(self) -> None:
        """Drop what was written after the last checkpoint."""
        for name, size in self.state.sizes.items():
            path = self.folder / name
            if not path.exists() or path.stat().st_size < size:
                raise RelextError(f"Cannot resume: {path} is damaged. Pass --overwrite instead.")
            os.truncate(path, size)

    def add(self, chunk: Chunk) -> None:
        self._append("results", chunk.data)
        self._append("errors", "".join(map(_error_line, chunk.broken)).encode(errors="replace"))
        self.state.position = chunk.end
        self.state.totals.add(chunk)
        # A finished shard's Ray part is deleted next, and with it the means to replay it.
        if time.monotonic() >= self._next_checkpoint or not chunk.end.items:
            self._save()
            self._next_checkpoint = time.monotonic() + CHECKPOINT_SECONDS

    def publish(self, report: Report, lang: str) -> None:
        """Move the errors and then the results to their places, unless there is no document."""
        state, errors = self.state, self.folder / "errors"
        if not state.publishing:
            check_free(self.output.path, overwrite=state.overwrite)
            state.publishing = state.overwrite = True
            self._save()
        if not state.totals.skipped:
            self.output.errors.unlink(missing_ok=True)
        elif errors.exists():
            errors.replace(self.output.errors)
        if state.totals.documents:
            self.output.publish(self.folder / "results", report, lang)
        self.discard()

    def discard(self) -> None:
        (self.folder / "state").unlink(missing_ok=True)

    def _append(self, name: str, data: bytes) -> None:
        if data:
            with (self.folder / name).open("ab") as file:
                file.write(data)
            self.state.sizes[name] += len(data)

    def _save(self) -> None:
        draft = self.folder / "state-draft"
        draft.write_text(json.dumps(asdict(self.state)), encoding="utf-8")
        for name in (*self.state.sizes, draft.name):
            with (self.folder / name).open("ab") as file:
                os.fsync(file.fileno())
        draft.replace(self.folder / "state")


@contextmanager
def open_run(
    output: Output, fingerprint: dict[str, Any], *, resume: bool, overwrite: bool
) -> Iterator[UnfinishedRun]:
    """Start or resume a run. Its folder outlives the block only if there is work to go on from."""
    saved = output.folder / "state"
    with _locked(output.folder):
        if resume and saved.exists():
            run = UnfinishedRun(output, _resumed_state(saved, fingerprint))
            run.state.overwrite |= overwrite
            check_free(output.path, overwrite=run.state.overwrite)
            if not run.state.publishing:
                run.rewind()
        elif saved.exists() and not overwrite:
            raise RelextError(
                f"{output.folder} holds an unfinished run. Pass --resume to go on with it, or "
                "--overwrite to start again."
            )
        else:
            check_free(output.path, overwrite=overwrite)
            run = UnfinishedRun(output, State(fingerprint, overwrite))
            run.start()
        try:
            yield run
        finally:
            if not run.has_work:
                run.discard()


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / "lock").acquire(timeout=1)
    except Timeout:
        raise RelextError(f"Another run is writing to {folder}.") from None
    try:
        with lock:
            yield
    finally:
        if not (folder / "state").exists():
            shutil.rmtree(folder, ignore_errors=True)


def _resumed_state(path: Path, fingerprint: dict[str, Any]) -> State:
    try:
        saved = json.loads(path.read_bytes())
        totals = Totals(**saved["totals"] | {"notes": Report()})
        add_notes(totals.notes, saved["totals"]["notes"])
        state = State(**saved | {"position": Position(*saved["position"]), "totals": totals})
    except ValueError, KeyError, TypeError:
        raise RelextError(f"Cannot resume: {path} is damaged. Pass --overwrite instead.") from None
    names = sorted(fingerprint | state.fingerprint)
    if changed := [name for name in names if fingerprint.get(name) != state.fingerprint.get(name)]:
        raise RelextError(
            f"Cannot resume: the {' and the '.join(changed).replace('_', ' ')} changed since the "
            "run began. Pass --overwrite instead of --resume to start again."
        )
    return state


def _error_line(broken: BrokenRecord) -> str:
    return json.dumps(asdict(broken.place) | {"cause": broken.cause}, ensure_ascii=False) + "\n"
