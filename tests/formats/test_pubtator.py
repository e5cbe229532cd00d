import gzip

import pytest

from spacy_relext.formats import input_files
from spacy_relext.records import Mention, Passage
from spacy_relext.records.errors import RecordError

HEAD = "7|t|Lithium toxicity.\n7|a|It caused renal and hepatic failure.\n"
LITHIUM = "7\t0\t7\tLithium\tChemical\tD1\n"
FAILURE = "7\t28\t53\trenal and hepatic failure\tDisease\t"


def test_text_is_title_space_abstract(read):
    [record] = read("a.txt", HEAD)
    assert record.text == "Lithium toxicity. It caused renal and hepatic failure."
    assert record.passages == [Passage(0, 17, "title"), Passage(18, 54, "abstract")]


@pytest.mark.parametrize("abstract", ["", "7|a|\n"])
def test_title_only(read, abstract):
    first, second = read("a.txt", f"7|t|Lithium.\n{abstract}{LITHIUM}8|t|Next.\n")
    assert (first.text, len(first.entities), second.id) == ("Lithium.", 1, "8")


@pytest.mark.parametrize(
    ("written", "ids"),
    [
        ("D2|D3", ["D2", "D3"]),
        ("11,12", ["11", "12"]),
        ("11;12", ["11", "12"]),
        ("D2|-1", ["D2"]),
        ("-1", [None]),
        ("", [None]),
        ("c|SUB|C|1151|A", ["c|SUB|C|1151|A"]),
        ("p|DEL|657_726|", ["p|DEL|657_726|"]),
        ("p.T790M;RS#:121434569", ["p.T790M;RS#:121434569"]),
        ("rs1,c|INS|5|T", ["rs1", "c|INS|5|T"]),
    ],
)
def test_ids(read, written, ids):
    [record] = read("a.txt", f"{HEAD}{FAILURE}{written}\n")
    assert [entity.id for entity in record.entities] == ids


def test_mentions_without_an_id_are_not_one_entity(read):
    [record] = read("a.txt", f"{HEAD}{FAILURE}-1\n7\t8\t16\ttoxicity\tDisease\t-1\n")
    assert len(record.entities) == 2


def test_fifth_columns_several_labels_and_self_relations(read):
    variant = "c|SUB|C|1151|A"
    lines = f"7\tBind\tD1\t{variant}\tNovel\n7\tCause\tD1\t{variant}\t0.25\n7\tBind\tD1\tD1\tx\n"
    [record] = read("a.txt", f"{HEAD}{LITHIUM}{FAILURE}{variant}\n{lines}")
    assert [(r.head, r.tail, r.label, r.score, r.meta) for r in record.relations] == [
        (0, 1, "Bind", None, {"novel": "Novel"}),
        (0, 1, "Cause", 0.25, {}),
        (0, 0, "Bind", None, {"columns": ["x"]}),
    ]


def test_an_id_without_a_mention_keeps_its_relation(read, report):
    [record] = read("a.txt", f"{HEAD}{LITHIUM}7\tCID\tD1\tD9\n")
    entity = record.entities[record.relations[0].tail]
    assert (entity.id, entity.label, entity.mentions) == ("D9", "Disease", [])
    assert "line 4, document 7: D9" in report.notes()


@pytest.mark.parametrize(
    ("in_mention", "in_relation"),
    [("MESH:D2", "D2"), ("tmVar:p|SUB|L|55|M;HGVS:p.L55M;RS#:85", "RS#:85;HGVS:p.L55M")],
)
def test_a_relation_may_spell_an_id_another_way(read, in_mention, in_relation):
    [record] = read("a.txt", f"{HEAD}{LITHIUM}{FAILURE}{in_mention}\n7\tR\tD1\t{in_relation}\n")
    assert record.entities[record.relations[0].tail].id == in_mention


def test_a_number_means_the_gene_rather_than_the_species(read):
    lines = "7\t8\t16\ttoxicity\tSpecies\t5\n7\t18\t20\tIt\tGene\t5\n7\tBind\tD1\t5\n"
    [record] = read("a.txt", HEAD + LITHIUM + lines)
    assert record.entities[record.relations[0].tail].label == "Gene"


def test_relations_in_a_separate_file(save, read, report, triples):
    rows = b"7\tchem_disease:therapeutic\tD2\tD1\n9\tchem_disease:therapeutic\tD2\tD1\n"
    path = save("dev_relationships.tsv.gz", gzip.compress(rows))
    abstracts = f"{HEAD}{LITHIUM}{FAILURE}D2\n"
    [record] = read("dev_abstracts.txt", abstracts)
    assert triples(record) == [("Lithium", "chem_disease:therapeutic", "renal and hepatic failure")]
    assert "whose document is not here: 1" in report.notes()
    assert [file.name for file in input_files(path.parent)] == ["dev_abstracts.txt"]
    assert read("other.txt", abstracts, relations_file=path) == [record]


@pytest.mark.parametrize(
    ("line", "mentions", "note"),
    [
        ("0\t4\tLith", [Mention(0, 4)], ""),
        ("0\t7\tLithium ", [Mention(0, 7)], ""),
        ("0\t16\tLITHIUM  toxicity", [Mention(0, 16)], "other spacing, case or punctuation"),
        ("0\t7\tLithiµm", [Mention(0, 7)], "other spacing, case or punctuation"),
        ("0\t2\t锂盐", [], "whose quoted text differs"),
        ("11\t19\ttoxicity", [Mention(8, 16)], "moved to their quoted text"),
        ("0\t7\tAspirin", [], "document 7: 0-7 'Aspirin', where the text has 'Lithium'"),
        ("90\t97\tLithium", [], "document 7: 90-97 'Lithium'"),
        ("3\t3\t", [], "mentions that are empty"),
    ],
)
def test_offsets_are_checked_against_the_quoted_text(read, report, line, mentions, note):
    [record] = read("a.txt", f"{HEAD}7\t{line}\tChemical\tD1\n")
    assert [mention for _, mention in record.mentions()] == mentions
    assert note in report.notes() if note else report.notes() == ""


def test_comments_and_spaces_after_the_title(read):
    clean = f"{HEAD}{FAILURE}D2\n"
    assert read("b.txt", "## version 2\n" + clean.replace("\n", "  \n")) == read("a.txt", clean)


def test_fbk_dialect(read, quoted):
    [record] = read("a.txt", f"{HEAD}7\tT1\tChemical\t0\t7\tLithium\n")
    assert (quoted(record), record.relations) == (["Lithium"], [])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("7 0 7 Lithium Chemical D1", "with tabs between the columns"),
        ("7\t0\tseven\tLithium\tChemical\tD1", "expected a mention"),
        ("7\tzero\t7\tLithium\tChemical\tD1", "expected a mention"),
        ("8\t0\t7\tLithium\tChemical\tD1", "the line is of document 8"),
    ],
)
def test_broken_lines(read, line, cause):
    with pytest.raises(RecordError, match=rf"a\.txt, line 3, document 7: .*{cause}"):
        read("a.txt", f"{HEAD}{line}\n")


def test_nil_is_no_id(read):
    [record] = read("a.pubtator", "1|t|a b\n1\t0\t1\ta\tChemical\tNIL\n1\t2\t3\tb\tChemical\tNIL\n")
    assert [entity.id for entity in record.entities] == [None, None]
