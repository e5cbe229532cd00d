"""Text to annotate: plain text, JSONL, tables, PubMed XML and MEDLINE."""

import pytest

from spacy_relext.formats import read_records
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


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", {"text": "Aspirin", "events": [{"trigger": 0}]}),
        ("a.jsonl", {"body": "Aspirin", "rels": [[0, 1]]}),
        ("a.jsonl", {"text": "Aspirin", "spans": [], "rels": [[0, 1]]}),
        ("a.jsonl", {"text": "Aspirin", "entities": [], "my_relations": [[0, 1]]}),
        ("a.csv", 'text,entities\nAspirin,"[(0, 7)]"\n'),
    ],
)
def test_annotations_in_an_unknown_layout_are_refused_unless_unwanted(read, name, content):
    field = "body" if "body" in content else None
    for options in ({}, {"text_field": field}):
        with pytest.raises(RecordError, match=r"holds annotations .*--text-only"):
            read(name, content, **options)
    assert read(name, content, text_field=field, annotations=False)[0].text == "Aspirin"


def test_other_lists_are_meta(read):
    meta = {"authors": [{"name": "X"}], "labels": ["x"]}
    assert read("a.jsonl", {"text": "Aspirin"} | meta) == [Record("Aspirin", meta=meta)]


@pytest.mark.parametrize(
    "encode", [lambda row: row, lambda row: "\n".join(map(",".join, (row, row.values())))]
)
def test_a_title_goes_before_a_text_that_lacks_it(read, encode):
    def text(title, **options):
        row = encode({"title": title, "text": "It ended."})
        return read("a.csv" if isinstance(row, str) else "a.jsonl", row, **options)[0].text

    assert text("Lithium-induced tremor") == "Lithium-induced tremor It ended."
    assert text("It ended") == text("Tremor", text_field="text") == "It ended."


def test_a_title_does_not_move_annotations(read, quoted):
    entities = [{"label": "A", "mentions": [{"start": 0, "end": 2}]}]
    assert quoted(read("a.jsonl", {"title": "T", "text": "It", "entities": entities})[0]) == ["It"]


def test_the_real_columns_are_listed_below_a_title_row(read):
    content = "Notes for review,,\nid,note,year\nn1,Lithium caused tremor.,2020\n"
    with pytest.raises(RecordError, match=r"\['id', 'note', 'year'\].*--text-field"):
        read("a.csv", content)
    expected = Record("Lithium caused tremor.", "n1", meta={"year": "2020"})
    assert read("a.csv", content, text_field="note") == [expected]


def test_a_table_without_a_header_is_read_by_number(read):
    content = "1,Lithium caused tremor.\n2,It ended.\n"
    with pytest.raises(RecordError, match=r"no header.*--text-field 2"):
        read("a.csv", content)
    records = read("a.csv", content, text_field="2", id_field="1")
    assert records == [Record("Lithium caused tremor.", "1"), Record("It ended.", "2")]


def test_a_table_under_a_text_files_name(read):
    assert read("a.txt", TABLE.replace("|", "\t")) == EXPECTED
    with pytest.raises(RecordError, match=r"--text-field 2.*--from text"):
        read("a.txt", "1\tLithium caused tremor.\n2\tIt ended.\n")


@pytest.mark.parametrize(
    "note",
    [
        "Name:\tX\nAge:\t40\n",
        "Abstract\nIt ended.\n",
        "Text\nIt ended.\n",
        "\tOne paragraph.\n\tAnother.\n",
        "1. Take aspirin.\n\n2. Rest.\n",
    ],
)
def test_a_note_is_not_taken_for_a_table(read, note):
    assert read("a.txt", note) == [Record(note, "a")]


def test_two_stray_quotes_do_not_join_rows(read):
    content = 'id,text\nn1,"Open\nn2,Middle\nn3,six foot 2"\nn4,"Real\nline, break"\n'
    with pytest.raises(RecordError, match=r"line 2: a quote opens a cell that runs to line 4"):
        read("a.csv", content)
    records = read("a.csv", content, on_error=lambda broken: None)
    assert [record.text for record in records] == ["Middle", 'six foot 2"', "Real\nline, break"]


def test_a_readme_is_read_only_by_name(save, report):
    readme = save("README.txt", "About these notes")
    save("note.txt", "Tremor")
    assert [record.id for record in read_records(readme.parent, report=report)] == ["note"]
    assert "README.txt" in report.notes()
    assert next(read_records(readme)).text == "About these notes"


def test_an_empty_file_is_named(read, report):
    assert [record.text for record in read("a.txt", "")] == [""]
    assert "empty files" in report.notes()
