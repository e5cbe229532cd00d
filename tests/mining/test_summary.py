import csv
import json
from pathlib import Path

import duckdb
import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_relext.formats import write_records
from spacy_relext.mining import COLUMNS, relation_rows
from spacy_relext.mining.summary import summarize
from spacy_relext.mining.table_files import delimited_lines, header_line, write_parquet_parts
from spacy_relext.records import Entity, Mention, Record, Relation
from spacy_relext.records.errors import RelextError


def record(id, head, tail, score, *, head_id=None, label="causes", symmetric=False):
    text = f"{head} and {tail} ({id})."
    entities = [
        Entity("Thing", [Mention(0, len(head))], head_id),
        Entity("Thing", [Mention(len(head) + 5, len(head) + 5 + len(tail))]),
    ]
    return Record(text, id, entities, [Relation(0, 1, label, score, symmetric)])


RECORDS = [
    record("01", "Lithium", "tremor", 0.6, head_id="D1"),
    record("02", "Li+", "Tremor", 0.9, head_id="D1"),
    record("02", "Lithium", "tremor", 0.7, head_id="D1"),
    record("03", "Lithium", "tremor", 0.4, head_id="D1", label="treats"),
    record("04", "b", "a", 0.5, label="binds", symmetric=True),
    record("05", "a", "b", 0.8, label="binds", symmetric=True),
    record("06", "=β", '\'="x",', 0.3),
]


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(records, path):
    format = path.suffix[1:]
    if format == "parquet":
        write_parquet_parts(relation_rows(records), COLUMNS, path)
    elif format in ("csv", "tsv"):
        lines = delimited_lines((row.values() for row in relation_rows(records)), format)
        path.write_bytes((header_line(COLUMNS, format) + lines).encode())
    else:
        write_records(records, path)
    return path


@pytest.mark.parametrize("name", ["r.jsonl", "r[1].csv", "r's.tsv", "r.parquet"])
def test_findings(spacy_cli, tmp_path, name):
    results = save(RECORDS, tmp_path / name)
    result = spacy_cli("relext", "summarize", results, "-o", tmp_path / "s.csv")
    assert "Wrote 4 findings" in result.stdout
    rows = read(tmp_path / "s.csv")
    assert rows[0] == {
        **{"head": "Lithium", "head_type": "Thing", "head_id": "D1", "label": "causes"},
        **{"tail": "tremor", "tail_type": "Thing", "tail_id": "", "documents": "2"},
        **{"score": "0.9", "evidence": "Li+ and Tremor (02).", "document": "02"},
        **{"sources": "02; 01", "section": "", "year": "", "meta": ""},
    }
    assert [(r["head"], r["label"], r["tail"], r["documents"]) for r in rows[1:]] == [
        ("a", "binds", "b", "2"),
        ("Lithium", "treats", "tremor", "1"),
        ("'=β", "causes", "''=\"x\",", "1"),
    ]
    assert {path.name for path in tmp_path.iterdir()} == {name, "s.csv"}


def test_filters_and_other_outputs(tmp_path):
    results = save(RECORDS, tmp_path / "r.csv")
    assert summarize(results, tmp_path / "s.parquet", min_score=0.55, min_documents=2) == 1
    assert list(pandas.read_parquet(tmp_path / "s.parquet")["sources"]) == ["02; 01"]
    assert summarize(results, tmp_path / "s.tsv.gz", min_score=1) == 0
    assert "evidence" in pandas.read_csv(tmp_path / "s.tsv.gz", sep="\t").columns


def test_a_folder_may_mix_kinds_of_results(tmp_path):
    folder = tmp_path / "results"
    (folder / "next.csv.unfinished").mkdir(parents=True)
    (folder / "next.csv.unfinished/errors.jsonl").write_text("{")
    with pytest.raises(RelextError, match="no finished results"):
        summarize(folder, tmp_path / "s.csv")
    for name in ("a.csv", "b.jsonl", "c.parquet"):
        save([record(name, "a", "b", 0.5)], folder / name)
    (folder / "a.csv.errors.jsonl").write_text('{"cause": "none"}')
    summarize(folder, tmp_path / "s.csv")
    assert [row["documents"] for row in read(tmp_path / "s.csv")] == ["3"]


def test_results_larger_than_memory(tmp_path):
    results, rows = tmp_path / "r.parquet", 300_000
    duckdb.sql(f"""
        SELECT n::TEXT AS document, 'drug' || n % 500 AS head, 'A' AS head_type, NULL AS head_id,
            'causes' AS label, 'effect' || n // 1000 AS tail, 'B' AS tail_type, NULL AS tail_id,
            n / {rows} AS score, repeat(md5(n::TEXT), 32) AS evidence, false AS "symmetric"
        FROM range({rows}) numbers(n)""").write_parquet(str(results), row_group_size=10_000)
    # The evidence alone is 300 MB.
    assert summarize(results, tmp_path / "s.parquet", memory_limit="200MB") == rows // 2
    assert set(pandas.read_parquet(tmp_path / "s.parquet", columns=["documents"]).documents) == {2}


def test_sources_are_the_ten_best_documents(tmp_path):
    results = save([record(str(n), "a", "b", n / 20) for n in range(15)], tmp_path / "r.csv")
    summarize(results, tmp_path / "s.csv")
    [row] = read(tmp_path / "s.csv")
    assert (row["documents"], row["sources"]) == ("15", "14; 13; 12; 11; 10; 9; 8; 7; 6; 5")


def test_all_sources_have_a_row_each(spacy_cli, tmp_path):
    records = [record(str(n), "a", "b", n / 20) for n in range(15)]
    records += [record(str(n), "a", "c", n / 16) for n in range(15)]
    records[3].meta["year"], records[3].relations[0].meta["checked"] = "1987", True
    command = ["relext", "summarize", save(records, tmp_path / "r.csv"), "-o", tmp_path / "s.csv"]
    assert "Wrote 2 findings" in spacy_cli(*command, "--all-sources").stdout
    rows = read(tmp_path / "s.csv")
    assert [(row["tail"], row["documents"], row["evidence"]) for row in rows] == [
        (tail, "15", f"a and {tail} ({n}).") for tail in "cb" for n in reversed(range(15))
    ]
    assert (rows[-4]["year"], json.loads(rows[-4]["meta"])) == ("1987", {"checked": True})


@pytest.mark.parametrize("name", ["r.csv", "r.parquet", "r.jsonl"])
def test_files_that_use_one_id_for_different_texts_are_kept_apart(
    extract, tmp_path, monkeypatch, name
):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    # Rows of one file that share an id are one document, and so are copies of a text.
    Path("in/a.csv").write_text("id,text\n1,Lithium tremor\n2,Lithium tremor\n2,A lithium tremor\n")
    Path("in/b.csv").write_text("id,text\n1,More lithium tremor\n3,Lithium tremor\n")
    Path("in/c.csv").write_text("id,text\n1,Lithium tremor\n3,Lithium tremor\n")
    assert extract("in", name).exit_code == 0
    summarize(name, "s.csv")
    [row] = read(Path("s.csv"))
    assert sorted(row["sources"].split("; ")) == ["1 (in/a.csv)", "1 (in/b.csv)", "2", "3"]
    assert row["documents"] == "4"


@pytest.mark.parametrize("format", ["csv", "jsonl"])
@pytest.mark.parametrize(
    ("text", "sources"),
    [
        ('{{"id": "7", "text": "{}: lithium tremor"}}', "7 (old.{0}); 7 (new.{0})"),
        ("id,title,abstract,journal\n7,{},lithium tremor,Brain\n", "7 (old.{0}); 7 (new.{0})"),
        ("PMID- 7654321\nTI  - {}: lithium tremor\nJT  - Brain\n", "7654321"),
    ],
)
def test_only_a_pubmed_citation_stays_one_document_across_runs(
    extract, tmp_path, monkeypatch, format, text, sources
):
    monkeypatch.chdir(tmp_path)
    for version in ("old", "new"):
        extract("-", f"{version}.{format}", stdin=text.format(version))
    summarize([f"old.{format}", f"new.{format}"], "s.csv")
    assert [row["sources"] for row in read(Path("s.csv"))] == [sources.format(format)]


def test_a_table_of_version_1_is_read(tmp_path):
    (tmp_path / "old.csv").write_text(
        "\ufeffdocument,head,head_type,head_id,label,tail,tail_type,tail_id,score,evidence,bridge,"
        "head_mention,head_start,head_end,tail_mention,tail_start,tail_end,symmetric\r\n"
        "1,a,Thing,,causes,b,Thing,,0.9,a and b.,and,a,0,1,b,6,7,False\r\n"
        "2,a,Thing,,causes,b,Thing,,0.7,a and b.,and,a,0,1,b,6,7,False\r\n"
    )
    pandas.read_csv(tmp_path / "old.csv").to_parquet(tmp_path / "old.parquet")
    save([record("2", "a", "b", 0.5), record("3", "a", "b", 0.5)], tmp_path / "new.csv")
    summarize(tmp_path, tmp_path / "s.csv")
    assert [(row["sources"], row["year"]) for row in read(tmp_path / "s.csv")] == [("1; 2; 3", "")]


def test_a_summary_may_lie_among_the_results_but_not_replace_them(tmp_path):
    results = save(RECORDS, tmp_path / "r.csv")
    for name in ("s.csv", "s.parquet", "s.csv"):
        assert summarize(tmp_path, tmp_path / name, overwrite=True) == 4
    for source in (tmp_path, results):
        with pytest.raises(RelextError, match="would replace the input"):
            summarize(source, results, overwrite=True)
    with pytest.raises(RelextError, match="not a local path"):
        summarize(results, "s3://bucket/s.csv")


@settings(max_examples=10)
@given(st.lists(st.tuples(*[st.sampled_from("abc")] * 3, st.floats(0, 1)), max_size=30))
def test_counts_and_scores_equal_a_plain_loop(tmp_path_factory, found):
    folder, expected = tmp_path_factory.mktemp("summary"), {}
    for id, head, tail, score in found:
        ids, best = expected.get((head, tail), (set(), 0))
        expected[head, tail] = (ids | {id}, max(best, score))
    summarize(save([record(*item) for item in found], folder / "r.tsv"), folder / "s.csv")
    assert {
        (row["head"], row["tail"]): (set(row["sources"].split("; ")), float(row["score"]))
        for row in read(folder / "s.csv")
    } == expected


def test_a_compressed_table_from_extract(spacy_cli, trained_path, root, tmp_path):
    corpus = root / "assets/demo/dev.jsonl"
    for name in ("r.csv.gz", "r.jsonl"):
        spacy_cli("relext", "extract", trained_path, corpus, "-o", tmp_path / name)
        assert summarize(tmp_path / name, tmp_path / f"{name}.csv") > 0
    assert read(tmp_path / "r.csv.gz.csv") == read(tmp_path / "r.jsonl.csv")


@pytest.mark.parametrize(
    ("name", "content", "output", "message"),
    [
        ("r.csv", "id,text\n1,hello\n", "s.csv", "lacks the columns"),
        ("r.jsonl", '{"text": "hello"}\n', "s.csv", "holds no results"),
        ("r.jsonl", '{"text": "a", "relations": []}\n{"te', "s.csv", "line 2"),
        ("r.parquet", "not Parquet", "s.csv", "r.parquet"),
        ("r.csv", "", "s.xlsx", "must end in"),
        ("r.csv", "", "r.csv", "exists"),
    ],
)
def test_errors(spacy_cli, tmp_path, name, content, output, message):
    (tmp_path / name).write_text(content)
    result = spacy_cli("relext", "summarize", tmp_path / name, "-o", tmp_path / output)
    assert result.exit_code == 1
    assert message in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == [name]
