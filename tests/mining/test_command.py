import csv
import gzip
import json
import shutil
from types import SimpleNamespace

import pandas
import pytest
import spacy

from spacy_relext.formats import read_records
from spacy_relext.mining import COLUMNS, extract_records, extract_to_file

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


def test_spawned_workers_load_the_pipeline_and_its_code(
    extract, make_corpus, tmp_path, monkeypatch
):
    monkeypatch.setattr("spacy_relext.mining.workers.sys", SimpleNamespace(platform="darwin"))
    assert extract(make_corpus(), tmp_path / "o.jsonl", "--workers", 2).exit_code == 0
    assert ids(tmp_path / "o.jsonl") == ALL_IDS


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
    monkeypatch.setattr("spacy_relext.mining.tables._ROWS_PER_GROUP", 5)
    monkeypatch.setattr("spacy_relext.mining.tables._GROUPS_PER_PART", 2)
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


def test_an_output_inside_the_input_folder_is_not_read(extract, make_corpus):
    corpus = make_corpus({29: "{oops"})
    for _ in range(2):
        assert "Documents: 29\n" in extract(corpus, corpus / "o.jsonl", "--overwrite").stdout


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
        ("-", ["--ray", "local"], "not pipes"),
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
