"""Knowledge-base ids: which mean none, which mean several, and which mean the same."""

from collections.abc import Iterable

# Joins the ids of a mention that names several things: "renal and hepatic failure".
ID_SEPARATOR = "||"
# What linkers and corpora write where they have no id.
NO_ID = frozenset({"", "NIL", "None", "-", "-1"})


def split_ids(kb_id: str) -> list[str | None]:
    """Give the ids that a mention's `kb_id` stands for: none, one or several."""
    return [part for part in dict.fromkeys(kb_id.split(ID_SEPARATOR)) if part not in NO_ID]


def join_ids(ids: Iterable[str]) -> str:
    return ID_SEPARATOR.join(sorted({part for kb_id in ids for part in kb_id.split(ID_SEPARATOR)}))


def plain_id(kb_id: str) -> str:
    """The form to compare. PubTator writes MESH:D003866 where the CDR corpus writes D003866."""
    return kb_id[5:] if kb_id[:5].upper() == "MESH:" else kb_id


def local_id(kb_id: str) -> str:
    """An id without its namespace, so that GO:0001 and HP:0001 are alike."""
    return kb_id.rpartition(":")[2]
