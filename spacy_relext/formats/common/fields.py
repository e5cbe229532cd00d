"""Find the text, the id and the year among a row's columns or an object's keys."""

import re
from collections.abc import Collection
from functools import lru_cache

from ...records import Passage, Record
from ...records.errors import RecordError
from ...records.json_form import Json
from .json_values import identifier, optional, other_fields
from .source import ReadOptions

TEXT_ONLY = "To keep the texts alone, run spacy relext convert with --text-only"

# Names are compared as `plain` gives them. The short ones are Web of Science's.
_IDS = ("id", "pmid", "docid", "documentid", "noteid")
_ARTICLE_IDS = ("pubmedid", "pm", "doi", "di", "eid", "ut", "utuniquewosid")
_TITLES = ("title", "articletitle", "documenttitle", "ti")
_ABSTRACTS = ("abstract", "abstracttext", "abstractnote", "ab")
_YEARS = ("year", "publicationyear", "pubyear", "py", "publicationdate", "pubdate")
# Columns that mark a database's export, which may have titles alone.
_EXPORT_MARKS = ("journalbook", "eid", "ut", "utuniquewosid", "sourcetitle")
_KINDS = dict.fromkeys(_TITLES, "title") | dict.fromkeys(_ABSTRACTS, "abstract")
_NOT_ABSTRACT = re.compile(r"^\[No abstract available\]$|(?<=\S) +(Copyright:? *)?© ?.{0,400}$")
_RELATIONS = re.compile(r"(\w*relations?|rels?|\w*triple(t|s|ts)?|spos?|links)(list|mentions)?")
_ANNOTATIONS = re.compile(r"\w*(entit(y|ies)|ents|spans|mentions|annotations?|labels?|events|ner)")


def text_fields(names: Collection[str], options: ReadOptions) -> list[str]:
    """The fields that make up the text: those asked for, else text, else title and abstract."""
    if options.text_field:
        asked = options.text_field
        return [field(names, name) for name in ([asked] if asked in names else asked.split(","))]
    if text := find(names, "text"):
        return [text]
    article = [name for name in (find(names, *_TITLES), find(names, *_ABSTRACTS)) if name]
    if find(names, *_ABSTRACTS[:-1]) or (article and find(names, *_EXPORT_MARKS)):
        return article
    if sentence := find(names, "sentence", "sentencetext", "sent"):
        return [sentence]
    raise RecordError(
        f'there is no "text" among {listed(names)}. Name the right one with --text-field'
    )


def id_field(names: Collection[str], options: ReadOptions) -> str | None:
    return field(names, options.id_field) if options.id_field else find(names, *_IDS)


def text_record(row: Json, texts: list[str], options: ReadOptions) -> Record:
    """Join the text fields, find the id and the year, and keep the rest as `meta`."""
    id_name = id_field(row, options)
    id = identifier(row.get(id_name or ""))
    for name in () if id else _ARTICLE_IDS:
        id = id or identifier(row.get(find(row, name) or ""))
    parts = [(_KINDS.get(plain(name), name), optional(row, name, str)) for name in texts]
    if find(row, "eid", "sourcetitle"):
        # Scopus ends an abstract with its copyright notice.
        parts = [(k, _NOT_ABSTRACT.sub("", part) if k == "abstract" else part) for k, part in parts]
    text, passages = join_passages(parts)
    meta = other_fields(row, *texts, id_name or "")
    year = year_in(str(row.get(find(row, *_YEARS) or "")))
    # Data frames write a year as 2020.0.
    if year and str(meta.setdefault("year", year)) == f"{year}.0":
        meta["year"] = year
    has_parts = len(texts) > 1 or parts[0][0] == "title"
    return Record(text, id and id.strip(), passages=passages if has_parts else [], meta=meta)


def with_title(row: Json, texts: list[str], options: ReadOptions) -> list[str]:
    """Put a title before a text that lacks it, since titles often state the finding."""
    name = find(row, "title")
    if name and len(texts) == 1 and not options.text_field and plain(texts[0]) == "text":
        title, text = row[name], row.get(texts[0])
        if isinstance(title, str) and isinstance(text, str) and title.strip(". ") not in text:
            return [name, *texts]
    return texts


def refuse_unread_annotations(row: Json, *, has_entities: bool = False) -> None:
    """Stop at annotations in a layout that no format knows, rather than pass them off as meta."""
    for name, value in row.items():
        is_nested = isinstance(value, list) and value and isinstance(value[0], list | dict)
        is_nested = is_nested or (isinstance(value, str) and value[:2] in ("[{", "[[", "[("))
        if (is_nested or (isinstance(value, dict) and value)) and (
            _RELATIONS.fullmatch(plain(name))
            or (not has_entities and _ANNOTATIONS.fullmatch(plain(name)))
        ):
            raise RecordError(
                f'"{name}" holds annotations in a layout that is not known: {value!r:.80}. '
                f'Rewrite them as the "entities" and "relations" of docs/formats.md. {TEXT_ONLY}'
            )


def join_passages(parts: list[tuple[str, str]]) -> tuple[str, list[Passage]]:
    """Join (kind, text) pairs with single spaces, as PubTator does, leaving out empty ones."""
    passages, start = [], 0
    for kind, text in parts:
        if text:
            passages.append(Passage(start, start + len(text), kind.lower()))
            start += len(text) + 1
    return " ".join(text for _, text in parts if text), passages


def year_in(date: str) -> str:
    return match[0] if (match := re.search(r"(?<!\d)(1[6-9]|20)\d\d", date)) else ""


@lru_cache(maxsize=4_096)
def plain(name: str) -> str:
    """A field's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.lower())


def find(names: Collection[str], *wanted: str) -> str | None:
    """The field that has the earliest of the wanted names."""
    by_plain = _by_plain(tuple(names))
    for name in wanted:
        if found := name if name in names else by_plain.get(name):
            return found
    return None


def field(names: Collection[str], wanted: str) -> str:
    if found := find(names, wanted, plain(wanted)):
        return found
    raise RecordError(f'there is no "{wanted}" among {listed(names)}')


def listed(names: Collection[str]) -> str:
    return f"the fields {list(names)!r:.600}"


@lru_cache(maxsize=64)
def _by_plain(names: tuple[str, ...]) -> dict[str, str]:
    return {plain(name): name for name in reversed(names)}
