import json
import os
import shutil
import signal
import sys
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest

from spacy_relext.mining import extract_to_file
from spacy_relext.records.errors import RelextError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="kills and watches processes")


@pytest.fixture
def killed_run(make_corpus, tmp_path, extract_in_child):
    """A corpus, and the output of a run that was killed at its record 15."""
    fuse, output = tmp_path / "fuse", tmp_path / "o.jsonl"
    corpus = make_corpus({15: {"meta": {"fuse": str(fuse)}}})
    fuse.touch()
    assert extract_in_child(corpus, output) == -signal.SIGKILL
    return corpus, output


@pytest.mark.parametrize("name", ["o.csv.gz", "o.pubtator"])
def test_a_run_killed_again_and_again_ends_as_an_unbroken_one(
    extract, make_corpus, tmp_path, name, extract_in_child, content
):
    fuses = {number: tmp_path / f"fuse{number}" for number in (0, 10, 19, 29)}
    note = str(tmp_path / "seen")
    changes = {number: {"meta": {"fuse": str(fuse)}} for number, fuse in fuses.items()}
    corpus = make_corpus(changes | {1: {"meta": {"note": note}}, 6: "{", 22: {"text": "REFUSE"}})
    unbroken, output = tmp_path / f"unbroken-{name}", tmp_path / name
    extract(corpus, unbroken)
    for fuse in fuses.values():
        fuse.touch()
        assert extract_in_child(corpus, output, "--resume") == -signal.SIGKILL
        assert not output.exists()
    result = extract(corpus, output, "--resume", "--workers", 2)
    assert result.exit_code == 3
    assert "Documents: 28 (26 before resuming)" in result.stdout
    assert content(output) == content(unbroken)
    assert len(Path(note).read_text().splitlines()) == 2, "finished work was done again"
    assert not list(tmp_path.glob("*.unfinished"))


# The two formats differ only from the moment at which the output is made.
@pytest.mark.parametrize(("name", "first"), [("o.jsonl", 0), ("o.parquet", 9)])
def test_a_kill_at_any_rename_loses_nothing(
    extract, tmp_path, name, first, extract_in_child, content
):
    corpus = tmp_path / "corpus.jsonl"
    corpus.write_text('{"text": "Lithium caused tremor."}\n{\n')
    extract(corpus, tmp_path / name)
    for step in count(first):
        output = tmp_path / str(step) / name
        if extract_in_child(corpus, output, killed_at_rename=step) == 3:
            break
        assert not output.exists() or content(output) == content(tmp_path / name)
        assert extract(corpus, output, "--resume").exit_code == 3
        assert content(output) == content(tmp_path / name)
    assert step > 10


def test_a_full_disk(extract, make_corpus, tmp_path, extract_in_child, content):
    corpus, output = make_corpus(), tmp_path / "o.jsonl"
    assert extract_in_child(corpus, output, disk_size=3000) == 1
    assert (tmp_path / "o.jsonl.unfinished/results").stat().st_size == 3000
    assert extract(corpus, output, "--resume").exit_code == 0
    extract(corpus, tmp_path / "unbroken.jsonl")
    assert content(output) == content(tmp_path / "unbroken.jsonl")


def test_an_interrupted_run(extract, make_corpus, tmp_path):
    corpus = make_corpus({15: {"meta": {"interrupt": str(tmp_path / "key")}}})
    (tmp_path / "key").touch()
    result = extract(corpus, tmp_path / "o.jsonl")
    assert (result.exit_code, result.stderr) == (130, "Interrupted. --resume goes on from here.\n")
    (tmp_path / "key").unlink()
    assert "30 (14 before resuming)" in extract(corpus, tmp_path / "o.jsonl", "--resume").stdout


def test_a_dead_worker(extract, make_corpus, tmp_path, content):
    corpus = make_corpus({29: {"meta": {"fuse": str(tmp_path / "fuse")}}})
    extract(corpus, tmp_path / "unbroken.jsonl")
    (tmp_path / "fuse").touch()
    result = extract(corpus, tmp_path / "o.jsonl", "--workers", 2)
    assert result.exit_code == 1
    assert "worker process died" in result.stderr
    assert extract(corpus, tmp_path / "o.jsonl", "--resume").exit_code == 0
    assert content(tmp_path / "o.jsonl") == content(tmp_path / "unbroken.jsonl")


def test_workers_end_with_a_killed_parent(make_corpus, tmp_path, extract_in_child):
    note = tmp_path / "seen"
    corpus = make_corpus({0: {"meta": {"note": str(note)}}})
    assert (
        extract_in_child(corpus, tmp_path / "o.csv", "--workers", 2, killed_at_rename=3)
        == -signal.SIGKILL
    )
    status, deadline = Path("/proc", note.read_text().split()[1], "status"), time.monotonic() + 30
    with suppress(FileNotFoundError, ProcessLookupError):
        while "zombie" not in status.read_text():
            assert time.monotonic() < deadline
            time.sleep(0.05)


def test_a_resumed_run_reports_the_notes_of_all_its_parts(
    extract, tmp_path, extract_in_child, monkeypatch
):
    monkeypatch.setattr("spacy_relext.mining.shards.SHARD_BYTES", 1)
    corpus, text = tmp_path / "corpus", "|t|Lithium caused tremor.\n"
    corpus.mkdir()
    (corpus / "figure.png").touch()
    for name in "ab":
        # The mention's offsets are one too high.
        documents = [f"{n}{text}{n}\t1\t8\tLithium\tChemical\tD1\n" for n in range(6)]
        (corpus / f"{name}.pubtator").write_text("\n".join(documents))

    def notes(output, *options):
        printed = extract(corpus, output, "--given-entities", *options).stdout
        return printed[: printed.index("Documents:")]

    expected = notes(tmp_path / "unbroken.csv")
    assert ": 12\n" in expected
    assert "figure.png" in expected
    # Killed in the first file, at its end, in the second, and with nothing left to read.
    for moment in (3, 5, 7, 9, 15):
        output = tmp_path / f"{moment}.csv"
        assert (
            extract_in_child(corpus, output, "--given-entities", killed_at_rename=moment)
            == -signal.SIGKILL
        )
        assert notes(output, "--resume") == expected


def test_an_unfinished_run_is_dropped_only_when_asked(extract, killed_run):
    corpus, output = killed_run
    assert "holds an unfinished run" in extract(corpus, output).stderr
    assert "Documents: 30\n" in extract(corpus, output, "--overwrite").stdout


def test_resuming_refuses_any_change(extract, killed_run, rules_path, tmp_path):
    corpus, output = killed_run

    def refusal(*options, **model):
        result = extract(corpus, output, "--resume", *options, **model)
        assert result.exit_code == 1
        return result.stderr

    assert "the given entities changed" in refusal("--given-entities")
    assert "the threshold changed" in refusal("--threshold", 0.9)
    assert "the batch size changed" in refusal("--batch-size", 5)
    assert "the text field changed" in refusal("--text-field", "id")
    assert "the output format changed" in refusal("--to", "csv")
    model = shutil.copytree(rules_path, tmp_path / "model")
    with (model / "entity_ruler/patterns.jsonl").open("a") as file:
        file.write('{"label": "Disease", "pattern": "Case"}\n')
    assert "the model changed" in refusal(model=model)
    (corpus / "3.jsonl").write_text('{"text": "New."}')
    assert "the input changed" in refusal()
    (corpus / "3.jsonl").unlink()
    os.truncate(tmp_path / "o.jsonl.unfinished/results", 10)
    assert "is damaged" in refusal()
    (corpus / "0.jsonl").write_text((corpus / "0.jsonl").read_text().replace("Case", "Note"))
    assert "the input changed" in refusal()


def test_standard_input_resumes_if_it_is_the_same(extract, make_corpus, tmp_path, extract_in_child):
    corpus = make_corpus({9: {"meta": {"fuse": str(tmp_path / "fuse")}}})
    lines, output = (corpus / "0.jsonl").read_text(), tmp_path / "o.jsonl"
    (tmp_path / "fuse").touch()
    assert extract_in_child("-", output, stdin=lines) == -signal.SIGKILL
    for other in (lines.replace("Case 2", "Case X"), lines.splitlines()[0]):
        assert "8 records have changed" in extract("-", output, "--resume", stdin=other).stderr
    assert "(8 before resuming)" in extract("-", output, "--resume", stdin=lines).stdout
    assert [json.loads(line)["id"] for line in output.open()] == list("0123456789")


def test_two_runs_cannot_share_an_output(rules_path, make_corpus, tmp_path):
    corpus, output, refusals = make_corpus(), tmp_path / "o.jsonl", []

    def intrude(documents, expected):
        if documents == 4:
            with pytest.raises(RelextError, match="Another run") as refusal:
                extract_to_file(rules_path, corpus, output, resume=True, batch_size=4)
            refusals.append(refusal)

    extract_to_file(rules_path, corpus, output, batch_size=4, on_progress=intrude)
    assert refusals
    assert len(output.read_text().splitlines()) == 30
