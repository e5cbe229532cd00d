"""What a page does not show or count, in words."""

from collections import defaultdict
from collections.abc import Iterable

_NAMED = 10


class LeftOut:
    """Things by the reason for which they are left out, each named by its document."""

    def __init__(self) -> None:
        self._documents: defaultdict[str, list[str | None]] = defaultdict(list)

    def add(self, reason: str, documents: Iterable[str | None]) -> None:
        for document in documents:
            self._documents[reason].append(document)

    def sentences(self) -> list[str]:
        return [
            f"{reason}: {len(documents):,}{_some(documents)}."
            for reason, documents in self._documents.items()
        ]


def _some(documents: list[str | None]) -> str:
    names = list(dict.fromkeys(filter(None, documents)))
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return f" ({', '.join(names[:_NAMED])}{more})" if names else ""
