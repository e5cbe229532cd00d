"""The record of a title and an abstract, whichever database they were exported from."""

from ...records import Record
from .fields import join_passages, year_in

OTHER_LANGUAGE = "abstracts in another language than English"


def citation(id: str | None, title: str, abstract: str, *, date: str, **meta: str) -> Record:
    text, passages = join_passages([("title", title), ("abstract", abstract)])
    known = {key: value for key, value in (meta | {"year": year_in(date)}).items() if value}
    return Record(text, id or None, passages=passages, meta=known)


class Tagged(dict[str, list[str]]):
    """The fields of a MEDLINE or RIS record: for each tag, the text of each line that has it."""

    def add(self, tag: str, text: str) -> None:
        self._last = self.setdefault(tag, [])
        self._last.append(text.strip())

    def run_on(self, text: str) -> None:
        self._last[-1] += f" {text.strip()}"

    def first_of(self, *tags: str) -> str:
        texts = (" ".join(" ".join(self.get(tag, ())).split()) for tag in tags)
        return next(filter(None, texts), "")
