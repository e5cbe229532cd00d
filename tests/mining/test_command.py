import csv
import gzip
import io
import json
import multiprocessing
import os
import shutil
import sys
import tarfile
from importlib.util import find_spec

import pandas
import pytest
import spacy

from spacy_relext.formats import read_records, write_records
from spacy_relext.mining import COLUMNS, extract_records, extract_to_file
from spacy_relext.records import Entity, Mention, Record, Relation

ALL_IDS = [str(number) for number in range(30)]


def ids(path):
    return [record.id for record in read_records(path)]


def test_results_keep_their_order_with_any_number_of_workers(extract, make_corpus, tmp_path):
    corpus = make_corpus({n: {"meta": {"note": str(tmp_path / "pids")}} for n in range(30)})
    result = extract(corpus, tmp_path / "one.jsonl")
    assert result.exit_code == 0
    assert "Documents: 30\nRelations: 30\n" in result.stdout
    assert result.stderr == ""
    assert ids(tmp_path / "one.jsonl") == ALL_IDS
    assert extract(corpus, tmp_path / "two.jsonl", "--workers", 2).exit_code == 0
    assert (tmp_path / "two.jsonl").read_bytes() == (tmp_path / "one.jsonl").read_bytes()
    pids = [line.split()[1] for line in (tmp_path / "pids").read_text().splitlines()]
    assert not set(pids[:30]) & set(pids[30:])
    assert {p.name for p in tmp_path.iterdir()} == {"corpus", "one.jsonl", "two.jsonl", "pids"}


def test_by_default_this_process_is_not_forked(extract, make_corpus, tmp_path):
    corpus = make_corpus({0: {"meta": {"note": str(tmp_path / "pids")}}})
    assert extract(corpus, tmp_path / "o.jsonl", "--workers", 2).exit_code == 0
    _, _, parent, loads = (tmp_path / "pids").read_text().split()
    assert loads == "1"
    assert parent != str(os.getpid()) or multiprocessing.get_start_method() == "spawn"


@pytest.mark.filterwarnings("ignore:.*use of fork")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_transformer_runs_under_each_start_method(root, tmp_path, method):
    with tarfile.open(root / "tests/released/version_1.tar.xz") as archive:
        archive.extractall(tmp_path)
    model, corpus = tmp_path / "sor_trf", root / "assets/demo/dev.jsonl"
    options = {"given_entities": True, "threshold": 0}
    assert extract_to_file(model, corpus, tmp_path / "one.csv", **options).relations
    default = multiprocessing.get_start_method()
    multiprocessing.set_start_method(method, force=True)
    try:
        extract_to_file(model, corpus, tmp_path / "two.csv", workers=2, **options)
    finally:
        multiprocessing.set_start_method(default, force=True)
    one, two = (pandas.read_csv(tmp_path / name) for name in ("one.csv", "two.csv"))
    pandas.testing.assert_frame_equal(one, two, atol=1e-4)


def test_progress_estimates_the_total(rules_path, make_corpus, tmp_path):
    calls = []
    extract_to_file(
        rules_path, make_corpus(), tmp_path / "o.csv", on_progress=lambda *call: calls.append(call)
    )
    assert (calls[0], calls[-1]) == ((0, None), (30, 30))
    assert all(28 <= expected <= 32 for done, expected in calls if done > 10)


@pytest.mark.parametrize("name", ["o.jsonl.gz", "o.pubtator", "o.spacy", "o.xml"])
def test_any_writable_format(extract, make_corpus, tmp_path, name):
    assert extract(make_corpus(), tmp_path / name).exit_code == 0
    records = list(read_records(tmp_path / name))
    assert [record.id for record in records] == ALL_IDS
    assert all(record.relations[0].label == "causes" for record in records)


@pytest.mark.parametrize("name", ["o.csv", "o.TSV", "o.csv.gz", "o.parquet"])
def test_tables(extract, make_corpus, tmp_path, name):
    assert extract(make_corpus(), tmp_path / name).exit_code == 0
    if name.endswith("parquet"):
        frame = pandas.read_parquet(tmp_path / name)
    else:
        frame = pandas.read_csv(tmp_path / name, sep="\t" if "TSV" in name else ",")
    assert list(frame.columns) == list(COLUMNS)
    assert list(map(str, frame["document"])) == ALL_IDS
    first = frame.iloc[0]
    assert (first["head"], first["label"], first["tail"]) == ("Lithium", "causes", "tremor")
    assert (first["score"], first["head_start"], first["tail_end"]) == (0.25, 8, 29)
    assert first["evidence"] == "Lithium caused tremor."


def test_parquet_is_a_folder_of_parts(extract, make_corpus, tmp_path, monkeypatch):
    monkeypatch.setattr("spacy_relext.mining.table_files._ROWS_PER_GROUP", 5)
    monkeypatch.setattr("spacy_relext.mining.table_files._GROUPS_PER_PART", 2)
    corpus, output = make_corpus(), tmp_path / "o.parquet"
    extract(corpus, output)
    assert [len(pandas.read_parquet(part)) for part in sorted(output.iterdir())] == [10, 10, 10]
    extract("-", output, "--overwrite", stdin="Nothing here.")
    assert list(pandas.read_parquet(output).columns) == list(COLUMNS)
    assert pandas.read_parquet(output).empty
    (output / "thesis.tex").touch()
    assert extract(corpus, output, "--overwrite").exit_code == 1
    assert (output / "thesis.tex").exists()


@pytest.mark.parametrize("start", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "'=1"])
def test_no_cell_is_a_formula(extract, tmp_path, start):
    line = json.dumps({"id": start, "text": f"{start} lithium caused tremor"})
    extract("-", tmp_path / "o.csv", stdin=line)
    with (tmp_path / "o.csv").open(encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    assert row["document"] == f"'{start}"
    assert row["evidence"] == f"'{start.strip()} lithium caused tremor"


@pytest.mark.parametrize(
    ("format", "expected"),
    [("jsonl", '"label":"causes"'), ("tsv", "\tcauses\t"), ("pubtator", "\tcauses\t")],
)
def test_pipes(extract, format, expected):
    lines = '{"id": "a", "text": "Lithium caused tremor."}\n{"text": 1}\n'
    result = extract("-", "-", "--to", format, stdin=lines)
    assert result.exit_code == 3
    assert expected in result.stdout.replace('": ', '":')
    assert "Documents" not in result.stdout
    assert "Skipped standard input, line 2" in result.stderr


@pytest.mark.parametrize("workers", [1, 2])
def test_bad_records_are_set_aside(extract, make_corpus, tmp_path, workers):
    long = {"text": "a " * 500_001}
    corpus = make_corpus({1: "{oops", 5: {"text": "REFUSE"}, 12: {"text": "CRASH"}, 29: long})
    (corpus / "3.jsonl.gz").write_bytes(gzip.compress(b'{"text": "Lithium"}\n')[:20])
    result = extract(corpus, tmp_path / "o.jsonl", "--workers", workers)
    assert result.exit_code == 3
    assert "Skipped records: 5" in result.stdout
    assert ids(tmp_path / "o.jsonl") == [id for id in ALL_IDS if id not in ("1", "5", "12", "29")]
    lines = (tmp_path / "o.jsonl.errors.jsonl").read_text().splitlines()
    errors = [json.loads(line) for line in lines]
    assert [(e["file"], e["line"]) for e in errors[:4]] == [
        (str(corpus / f"{file}.jsonl"), line) for file, line in [(0, 2), (0, 6), (1, 3), (2, 10)]
    ]
    causes = ["JSON", "too many mentions", "IndexError", "1,000,002 characters", "gzip"]
    assert all(cause in error["cause"] for cause, error in zip(causes, errors, strict=True))
    assert errors[1]["document"] == "5"

    extract("-", tmp_path / "o.jsonl", "--overwrite", stdin="Fine.")
    assert not (tmp_path / "o.jsonl.errors.jsonl").exists()


def test_a_run_in_which_every_record_fails_is_an_error(extract, make_corpus, tmp_path):
    result = extract(make_corpus(), tmp_path / "o.csv", "--given-entities")
    assert result.exit_code == 1
    assert "none annotated" in result.stderr
    assert "None of the 30 records" in result.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"corpus", "o.csv.errors.jsonl"}


def test_an_output_is_replaced_only_when_asked(extract, make_corpus, tmp_path):
    corpus, output = make_corpus(), tmp_path / "o.jsonl"
    output.write_text("precious")
    output.chmod(0o600)
    for options in ([], ["--resume"]):
        assert "already exists" in extract(corpus, output, *options).stderr
    assert output.read_text() == "precious"
    assert extract(corpus, output, "--overwrite").exit_code == 0
    assert ids(output) == ALL_IDS
    assert output.stat().st_mode & 0o777 == 0o600
    assert "would replace the input" in extract(output, output, "--overwrite").stderr


def test_earlier_results_in_an_input_folder_are_mined_only_if_named(extract, make_corpus):
    corpus = make_corpus({0: {"text": "Nothing."}, 29: "{oops"})
    for name in ("o.jsonl", "o.jsonl", "o.csv.gz", "o.spacy", "o.parquet", "o.tsv", "o.csv.gz"):
        result = extract(corpus, corpus / name, "--overwrite")
        assert "Documents: 29\n" in result.stdout
        assert "Skipped records: 1 " in result.stdout
    assert "earlier results, which are mined only if named: 4" in result.stdout
    assert "Documents: 58\n" in extract(corpus, "-", corpus / "o.jsonl").stderr
    # Nothing would show that this file holds results.
    assert "inside an input folder" in extract(corpus, corpus / "o.pubtator").stderr
    for number in range(3):
        (corpus / f"{number}.jsonl").unlink()
    (corpus / "only").mkdir()
    (corpus / "o.jsonl").move_into(corpus / "only")
    assert "Documents: 29\n" in extract(corpus / "only", "-").stderr


@pytest.mark.parametrize("name", ["0.jsonl", "gold.jsonl", "notes.csv"])
def test_an_input_in_a_folder_is_never_overwritten(extract, make_corpus, name):
    corpus = make_corpus()
    (corpus / "notes.csv").write_text("id,text\n1,Lithium caused tremor.\n")
    entities = [Entity("A", [Mention(0, 1)]), Entity("B", [Mention(2, 3)])]
    write_records([Record("a b", "1", entities, [Relation(0, 1, "r")])], corpus / "gold.jsonl")
    before = (corpus / name).read_bytes()
    assert "would replace the input" in extract(corpus, corpus / name, "--overwrite").stderr
    assert (corpus / name).read_bytes() == before


@pytest.mark.parametrize("output", ["o.csv", "o.jsonl", "-"])
def test_no_documents_at_all_is_a_failure(extract, tmp_path, monkeypatch, output):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.xml").write_text("<PubmedArticleSet></PubmedArticleSet>")
    result = extract("empty.xml", output)
    assert result.exit_code == 1
    assert "no documents" in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["empty.xml"]


def test_broken_annotations_matter_only_if_they_are_used(extract, make_corpus, tmp_path):
    changes = {number: {"entities": []} for number in range(30)}
    changes[3] = {"entities": [{"label": "A", "mentions": [{"start": 5, "end": 500}]}]}
    corpus = make_corpus(changes)
    assert extract(corpus, tmp_path / "o.jsonl").exit_code == 0
    assert ids(tmp_path / "o.jsonl") == ALL_IDS
    assert "Skipped records: 1 " in extract(corpus, tmp_path / "g.csv", "--given-entities").stdout


def test_tables_give_the_section_and_year_of_real_articles(extract, tmp_path):
    (tmp_path / "a.nbib").write_text(
        "PMID- 7\nDP  - 1999 Dec\nTI  - A case.\nAB  - Lithium caused tremor.\n\n"
        "PMID- 8\nTI  - Lithium.\nAB  - A tremor came.\n"
    )
    extract(tmp_path / "a.nbib", tmp_path / "o.parquet")
    frame = pandas.read_parquet(tmp_path / "o.parquet").fillna({"year": 0})
    assert frame[["section", "year"]].values.tolist() == [
        ["abstract", 1999],
        ["title; abstract", 0],
    ]


def test_a_threshold_replaces_the_pipelines_own(spacy_cli, trained_path, root, tmp_path):
    def scores(threshold):
        arguments = [trained_path, root / "assets/demo/dev.jsonl", "--threshold", threshold]
        result = spacy_cli("relext", "extract", *arguments, "-o", "-", "--to", "tsv")
        return sorted(pandas.read_csv(io.StringIO(result.stdout), sep="\t")["score"])

    every = scores(0)
    middle = every[len(every) * 3 // 4]
    assert every[0] < 0.1
    assert scores(middle) == [score for score in every if score >= middle]


def test_every_document_has_a_name_of_its_own(extract, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("ann/discharge.txt", "bob/discharge.txt", "bob/visit.txt"):
        (tmp_path / "notes" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "notes" / name).write_text("Lithium caused tremor.")
    (tmp_path / "notes" / "more.jsonl").write_text('{"text": "Lithium, tremor"}\n' * 2)
    extract("notes", "o.csv")
    assert list(pandas.read_csv("o.csv")["document"]) == [
        "ann/discharge",
        "bob/discharge",
        "visit",
        "notes/more.jsonl#1",
        "notes/more.jsonl#2",
    ]


@pytest.mark.parametrize(
    ("output", "options", "message"),
    [
        ("o.xlsx", [], ".csv, .tsv or .parquet"),
        ("o.csv", ["--encoding", "klingon"], "no encoding"),
        ("o.csv", ["--gpu-id", 99], "Cannot use GPU 99"),
        ("-", ["--resume"], "can be resumed"),
        ("-", ["--to", "parquet"], "to a folder"),
        ("-", ["--ray", "local"], "pass --workers N"),
        ("o.csv", ["--threshold", 0.5], "takes a threshold"),
        ("s3://bucket/o.csv", [], "not a local path"),
        ("s3://bucket/o.parquet", ["--overwrite"], "not a local path"),
    ],
)
def test_bad_options_leave_nothing_behind(
    extract, make_corpus, tmp_path, monkeypatch, output, options, message
):
    monkeypatch.chdir(tmp_path)
    result = extract(make_corpus(), output, *options)
    assert result.exit_code == 1
    assert message in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["corpus"]


def test_ray_starts_no_cluster_through_its_environment(extract, make_corpus, monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", "local")
    assert "pass --workers N" in extract(make_corpus(), "-", "--ray", "auto").stderr


def test_ray_says_why_it_cannot_run(extract, make_corpus):
    reason = "not pipes" if find_spec("ray") or sys.version_info < (3, 15) else "needs Python 3.14"
    assert reason in extract(make_corpus(), "-", "--ray", "auto").stderr


def test_an_unusable_pipeline_is_refused_at_once(extract, make_corpus, tmp_path):
    corpus, model, nlp = make_corpus(), tmp_path / "model", spacy.blank("en")
    assert "neither an installed" in extract(corpus, tmp_path / "o.csv", model=model).stderr
    nlp.to_disk(model)
    assert "no relation extractor" in extract(corpus, tmp_path / "o.csv", model=model).stderr
    nlp.add_pipe("ner")
    shutil.rmtree(model)
    nlp.to_disk(model)
    assert "fails on any text" in extract(corpus, tmp_path / "o.csv", model=model).stderr


@pytest.mark.parametrize("given", [False, True])
def test_a_trained_pipeline_gives_what_it_gives_in_python(trained_path, root, tmp_path, given):
    corpus, output = root / "assets/demo/dev.jsonl", tmp_path / "o.jsonl"
    nlp = spacy.load(trained_path)
    expected = list(extract_records(nlp, read_records(corpus), given_entities=given))
    outcome = extract_to_file(trained_path, corpus, output, given_entities=given, workers=2)
    assert outcome.relations == sum(len(record.relations) for record in expected) > 0
    for found, wanted in zip(read_records(output), expected, strict=True):
        for relation in wanted.relations:
            relation.score = pytest.approx(relation.score, abs=1e-3)
        assert found == wanted
    if given:
        assert [r.entities for r in expected] == [r.entities for r in read_records(corpus)]
