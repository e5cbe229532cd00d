"""Text to annotate: plain text, JSONL, tables, PubMed XML and MEDLINE."""

import pytest

from spacy_relext.records import Record
from spacy_relext.records.errors import RecordError

EXPECTED = [Record('Café, "hot"', "1", meta={"ward": "n"}), Record("Two\nlines", "2")]
TABLE = 'id|text|ward\n1|"Café, ""hot"""|n\n2|"Two\nlines"|\n'


def test_plain_text(read):
    assert read("note.txt", "One.\r\n\r\nTwo.") == [Record("One.\n\nTwo.", "note")]
    lines = read("note.txt", "One.\n\nTwo.\n", format="lines")
    assert lines == [Record("One.", "note:1"), Record("Two.", "note:3")]


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("above", ["", "sep=;\n", "Export of notes\n\n"])
def test_tables(read, delimiter, above):
    assert read("a.csv", above + TABLE.replace("|", delimiter) + delimiter * 2) == EXPECTED


def test_a_tsv_without_quoting(read):
    records = read("a.tsv", 'ID\tText\n1\t"Open quote\n2\t"Quoted" word\n3\tsix foot 2"\n')
    assert [record.text for record in records] == ['"Open quote', '"Quoted" word', 'six foot 2"']


def test_a_long_cell_in_a_single_column(read):
    assert read("a.csv", f"text\n{'word ' * 100_000}\n") == [Record("word " * 100_000)]


@pytest.mark.parametrize(
    ("row", "cause"), [("2,one, two", "has 3 columns"), ('2,"open', "quote is not closed")]
)
def test_a_broken_row_costs_only_itself(read, row, cause):
    broken = []
    records = read("a.csv", f"id,text\n1,a\n{row}\n3,c\n", on_error=broken.append)
    assert [record.id for record in records] == ["1", "3"]
    assert [(fault.place.line, cause in fault.cause) for fault in broken] == [(3, True)]


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv", "key,body\nk,Words\n"), ("a.jsonl", '{"key": "k", "body": "Words"}\n')],
)
def test_naming_the_fields(read, name, content):
    assert read(name, content, text_field="body", id_field="key") == [Record("Words", "k")]
    with pytest.raises(RecordError, match=r"line 1: .*'body'.*--text-field"):
        read(name, content)


def test_a_pmid_is_an_id(read):
    assert read("a.jsonl", {"pmid": 7, "text": "Words"})[0].id == "7"


def test_one_abstract_in_four_formats(read):
    xml = (
        "\n<?xml version='1.0'?><PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>7</PMID>"
        "<Article><ArticleTitle>On <i>rats</i>.</ArticleTitle><Abstract>"
        "<AbstractText Label='AIM'>CO<sub>2</sub>\n  rose.</AbstractText><AbstractText>It fell."
        "</AbstractText><CopyrightInformation>No.</CopyrightInformation></Abstract></Article>"
        "</MedlineCitation></PubmedArticle></PubmedArticleSet>"
    )
    [record] = read("a.xml", xml)
    assert (record.id, record.text) == ("7", "On rats. AIM: CO2 rose. It fell.")
    abstract = "AIM: CO2 rose. It fell."
    medline = "\nPMID- 7\nTI  - On rats.\nAB  - AIM: CO2 rose. \n      It fell.\nAU  - X\n"
    assert read("a.txt", medline) == [record]
    assert read("a.csv", f"PMID,Title,Abstract\n7,On rats.,{abstract}\n") == [record]
    assert read("a.jsonl", {"pmid": 7, "title": "On rats.", "abstract": abstract}) == [record]


def test_annotations_in_an_unknown_form_are_named(read, report):
    [record] = read("a.jsonl", {"text": "Aspirin", "label": [[0, 7, "Drug"]], "tags": ["x"]})
    assert (record.entities, record.meta["label"]) == (None, [[0, 7, "Drug"]])
    assert report.notes().endswith("a.jsonl, line 1: label")


def test_an_empty_file_is_named(read, report):
    assert [record.text for record in read("a.txt", "")] == [""]
    assert "empty files" in report.notes()
