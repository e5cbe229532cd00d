"""A format from other code works wherever this package's own do."""

import os
import subprocess
import sys

from spacy_relext.formats import Format, read_records, register_format
from spacy_relext.formats.common import registry
from spacy_relext.records import Record

MODULE = """
from spacy_relext import Record
from spacy_relext.formats import Format

def read(source):
    for _, line in source.lines():
        id, text = line.split(": ", 1)
        yield Record(text, id)

def write(records, target):
    with target.text() as file:
        file.writelines(f"{record.id}: {record.text.upper()}\\n" for record in records)

NOTES = Format(read=read, write=write, suffixes=(".notes",), output_endings=(".notes",))
"""
COMMANDS = """
from spacy.cli import app
from spacy_relext import cli
for arguments in ["--help"], ["in", "-o", "out.notes"]:
    app(["relext", "convert", *arguments], standalone_mode=False)
"""


def test_an_entry_point_adds_a_reader_and_a_writer(save, tmp_path):
    save("ward.py", MODULE)
    save("ward-1.dist-info/METADATA", "Name: ward\nVersion: 1\n")
    save("ward-1.dist-info/entry_points.txt", f"[{registry.GROUP}]\nwardnotes = ward:NOTES\n")
    save("in/a.notes", "n1: Tremor.\n")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    shown = subprocess.check_output([sys.executable, "-c", COMMANDS], cwd=tmp_path, env=environment)
    assert b"wardnotes" in shown
    assert (tmp_path / "out.notes").read_text() == "n1: TREMOR.\n"


def test_a_registered_format_takes_only_the_files_that_it_recognises(save, monkeypatch, request):
    monkeypatch.setattr(registry, "_registered", {})
    request.addfinalizer(registry.formats.cache_clear)
    letters = Format(
        read=lambda source: [Record(source.read(), "letter")],
        suffixes=(".txt",),
        recognises=lambda source: source.opening.startswith("Dear"),
    )
    register_format("letters", letters)
    files = [save("a.txt", "Dear colleague"), save("b.txt", "A note")]
    assert [record.id for record in read_records(files)] == ["letter", "b"]
