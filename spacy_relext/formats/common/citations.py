"""The record of a title and an abstract, whichever database they were exported from."""

import re

from ...records import Record
from .fields import join_passages


def citation(id: str | None, title: str, abstract: str, *, date: str, **meta: str) -> Record:
    text, passages = join_passages([("title", title), ("abstract", abstract)])
    known = {key: value for key, value in (meta | {"year": year_in(date)}).items() if value}
    return Record(text, id or None, passages=passages, meta=known)


def year_in(date: str) -> str:
    return match[0] if (match := re.search(r"(?<!\d)(1[6-9]|20)\d\d", date)) else ""
