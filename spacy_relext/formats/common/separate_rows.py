"""Annotations that are kept in a table of their own, looked up by their document's id."""

import json
import sqlite3
from collections.abc import Iterable


class SeparateRows:
    """Holds the rows in a temporary database, since they come in any order and in any number."""

    def __init__(self, rows: Iterable[list[str]]) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("CREATE TABLE rows (document TEXT, cells TEXT, used INTEGER)")
        values = ((row[0], json.dumps(row)) for row in rows)
        self._database.executemany("INSERT INTO rows VALUES (?, ?, 0)", values)
        self._database.execute("CREATE INDEX by_document ON rows (document)")

    def of(self, document: str) -> list[list[str]]:
        self._database.execute("UPDATE rows SET used = 1 WHERE document = ?", [document])
        query = "SELECT cells FROM rows WHERE document = ? ORDER BY rowid"
        return [json.loads(cells) for (cells,) in self._database.execute(query, [document])]

    def unused(self) -> Iterable[tuple[str, int]]:
        """The documents that nobody asked for, with their numbers of rows."""
        query = "SELECT document, count(*) FROM rows WHERE NOT used GROUP BY document"
        return self._database.execute(query)

    def __del__(self) -> None:
        self._database.close()
