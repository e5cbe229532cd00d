"""What a conversion read, repaired and could not keep."""

import warnings
from dataclasses import dataclass, field

from ...records import Record

PLACES_SHOWN = 3


@dataclass(frozen=True, slots=True)
class Place:
    """Where something is in the user's data."""

    file: str
    line: int | None = None
    document: str | None = None

    def __str__(self) -> str:
        line = f", line {self.line}" if self.line else ""
        document = f", document {self.document}" if self.document else ""
        return f"{self.file}{line}{document}"


@dataclass(frozen=True, slots=True)
class BrokenRecord:
    """A record, or the rest of a file, that could not be read."""

    place: Place
    cause: str

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


@dataclass(slots=True)
class Tally:
    """How often one thing happened, and the first places."""

    count: int = 0
    places: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Report:
    """The counts of what was read and written, with each reason for a repair or a loss."""

    documents: int = 0
    mentions: int = 0
    relations: int = 0
    written: int = 0
    repaired: dict[str, Tally] = field(default_factory=dict)
    lost: dict[str, Tally] = field(default_factory=dict)

    def count(self, record: Record) -> None:
        """Count a record that was read. A mention with several ids counts once."""
        self.documents += 1
        entities = record.entities or ()
        self.mentions += sum(len(entity.mentions) for entity in entities if not entity.id)
        self.mentions += len(
            {(e.label, m.start, m.end) for e in entities if e.id for m in e.mentions}
        )
        self.relations += len(record.relations or ())

    def notes(self) -> str:
        """List the repairs and losses; empty if there were none."""
        return "\n".join(_section("Repaired", self.repaired) + _section("Not kept", self.lost))

    def warn_of_losses(self) -> None:
        """Tell a caller who asked for no report."""
        if self.lost:
            warnings.warn("\n".join(_section("Not kept", self.lost)), stacklevel=3)

    def __str__(self) -> str:
        counts = (
            f"Read {_amount(self.documents, 'document')}, {_amount(self.mentions, 'mention')} "
            f"and {_amount(self.relations, 'relation')}."
        )
        return f"{counts}\n{self.notes()}".rstrip()


class Cursor:
    """The place that a reader or writer has reached, at which it reports."""

    def __init__(self, name: str, report: Report) -> None:
        self.name = name
        self.report = report
        self.line: int | None = None
        self.document: str | None = None

    @property
    def place(self) -> Place:
        return Place(self.name, self.line, self.document)

    def repaired(self, reason: str, detail: str = "", count: int = 1) -> None:
        self._note(self.report.repaired, reason, detail, count)

    def lost(self, reason: str, detail: str = "", count: int = 1) -> None:
        self._note(self.report.lost, reason, detail, count)

    def _note(self, tallies: dict[str, Tally], reason: str, detail: str, count: int) -> None:
        if not count:
            return
        tally = tallies.setdefault(reason, Tally())
        tally.count += count
        if len(tally.places) < PLACES_SHOWN:
            place = f"{self.place}: {detail:.200}" if detail else str(self.place)
            if place not in tally.places:
                tally.places.append(place)


def _section(title: str, tallies: dict[str, Tally]) -> list[str]:
    lines = [f"{title}:"] if tallies else []
    for reason, tally in tallies.items():
        lines.append(f"  {reason}: {tally.count:,}")
        lines.extend(f"    {place}" for place in tally.places)
    return lines


def _amount(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
