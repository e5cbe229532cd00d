"""Europe PMC's search results, as its REST service gives them in JSON."""

import html
import re

from ..records import Record
from ..records.json_form import Json
from .common.citations import citation
from .common.json_files import json_format
from .common.json_values import identifier, optional
from .common.source import Source

_HEADING = re.compile(r"<(h\d|title)>(.*?):?</\1>")
_BLOCK = re.compile(r"</?(p|br|sec|div|ul|ol|li) ?/?>")
# Only known tags, since "<" also means "less than".
_INLINE = re.compile(r"</?(i|b|u|em|strong|su[bp]|italic|bold|sc|a|span)( [a-z-]+=\"[^<>]*\")*>")


def parse(source: Source, data: Json) -> Record:
    source.document = identifier(data.get("pmid")) or identifier(data.get("id"))
    title, abstract = (_plain(optional(data, key, str)) for key in ("title", "abstractText"))
    source.repaired("results without an abstract, read as their title", count=not abstract)
    journal = optional(optional(data, "journalInfo", dict), "journal", dict).get("title")
    return citation(
        source.document,
        title,
        abstract,
        date=str(data.get("pubYear") or data.get("firstPublicationDate")),
        journal=str(journal or data.get("journalTitle") or ""),
        doi=optional(data, "doi", str),
    )


def _plain(markup: str) -> str:
    text = _HEADING.sub(r" \2: ", html.unescape(markup))
    return " ".join(_INLINE.sub("", _BLOCK.sub(" ", text)).split())


def _is_result(data: Json) -> bool:
    has_marks = not data.keys().isdisjoint(("inEPMC", "authorString", "pubYear", "abstractText"))
    return has_marks and "source" in data and "text" not in data


FORMAT = json_format(parse, _is_result)
