import pytest

from spacy_relext import RelextError
from spacy_relext.linking.table import Name, read_names

NAMES = [Name("D1", "Ménière's disease", "Disease"), Name("D2", "2,4-D", "Chemical")]
ROWS = "D1\tMénière's disease\tDisease\nD2\t2,4-D\tChemical\n"


@pytest.fixture
def read(tmp_path):
    def run(content, encoding="utf-8"):
        (tmp_path / "names.tsv").write_bytes(content.encode(encoding))
        return read_names(tmp_path / "names.tsv")

    return run


@pytest.mark.parametrize(
    "content",
    [
        ROWS,
        f"\ufeffid\tname\ttype\n{ROWS}".replace("\n", "\r\n"),
        f"# A comment\n\n{ROWS}\t\t\n".replace("\n", "\r"),
        f"My terms, 2024\n\nMeSH ID\tPreferred name\tLabel\n{ROWS}",
        ROWS.replace("\t", ";"),
        ROWS.replace("\t", " | "),
        'D1, Ménière\'s disease, Disease\nD2, "2,4-D", Chemical',
        '"Type","Term","Source","CUI"\nDisease,Ménière\'s disease,x,D1\nChemical,"2,4-D",,D2,\n',
        f"id\tlabel\ttype\n{ROWS}",
    ],
)
def test_a_table_saved_another_way_gives_the_same_names(read, content):
    assert read(content) == NAMES


def test_synonyms_follow_the_name(read):
    names = read("synonyms,id,name,type name\nASA|acetylsalicylic acid,D1,aspirin,x\n,D2,urea,x")
    assert [name[:2] for name in names] == [
        ("D1", "aspirin"),
        ("D1", "ASA"),
        ("D1", "acetylsalicylic acid"),
        ("D2", "urea"),
    ]


def test_quotes_in_a_tsv_may_be_bare(read):
    assert read('D1\t"burning" feet\n') == [Name("D1", '"burning" feet')]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "has no names"),
        ("id,name\n", "has no names"),
        ("D1,aspirin\nD2,2,4-D\n", "line 2: 3 columns"),
        ('D1,aspirin\nD2,"urea\n', "line 2: a quote is not closed"),
        ("Drug,a,D1\nDrug,b,D2\nDrug,c,D3\n", "more types than ids"),
        ("id,name\nD1,aspirin\n,urea\n", "line 3: the id is empty"),
        ("id,name\nD1,\n", "line 2: the name is empty"),
        ("aspirin\nurea\n", "line 1: expected an id"),
        ("name,mesh\naspirin,D1\n", "needs an id and a name column"),
    ],
)
def test_a_broken_table_names_the_cause(read, content, cause):
    with pytest.raises(RelextError, match=cause):
        read(content)


def test_excels_unicode_text_is_read_and_another_encoding_is_named(read):
    assert read(ROWS, "utf-16") == NAMES
    with pytest.raises(RelextError, match="line 1: not UTF-8"):
        read(ROWS, "cp1252")


def test_a_missing_file(tmp_path):
    with pytest.raises(RelextError, match=r"absent\.tsv: cannot open"):
        read_names(tmp_path / "absent.tsv")


def test_rows_from_python_are_checked():
    assert read_names([("D1", " urea ")]) == [Name("D1", "urea")]
    with pytest.raises(RelextError, match="Row 1"):
        read_names(["D1"])
