import json

import pytest

from spacy_relext.formats import Report, read_records


@pytest.fixture
def save(tmp_path):
    """Save bytes, text, or a JSON value under a name, and give its path."""

    def write(name, content):
        if not isinstance(content, str | bytes):
            content = json.dumps(content, ensure_ascii=False)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def report():
    return Report()


@pytest.fixture
def read(save, report):
    """Save a file and give its records. The notes go to `report`."""
    return lambda name, content, **options: list(
        read_records(save(name, content), report=report, **options)
    )


@pytest.fixture(scope="session")
def triples():
    """Give a record's relations as (head's first words, label, tail's first words)."""

    def words(record, index):
        entity = record.entities[index]
        first = entity.mentions[0] if entity.mentions else None
        return record.text[first.start : first.end] if first else entity.id

    return lambda record: [
        (words(record, r.head), r.label, words(record, r.tail)) for r in record.relations
    ]


@pytest.fixture(scope="session")
def quoted():
    """Give the words of each of a record's mentions."""
    return lambda record: [record.text[m.start : m.end] for _, m in record.mentions()]
