import gzip
import json

import pytest
from lxml import etree

from spacy_relext.formats import READABLE, WRITABLE, read_records
from spacy_relext.formats.common.files import atomic_output
from spacy_relext.records.errors import RelextError

GOOD = "1|t|Lithium caused tremor.\n1\t0\t7\tLithium\tChemical\tD1\n1\tCID\tD1\tD2\n\n"
BROKEN = "2|t|Title\n2 oops\n"


@pytest.fixture
def convert(spacy_cli):
    return lambda *args, **options: spacy_cli("relext", "convert", *args, **options)


def test_it_ends_with_counts_and_notes(convert, save, tmp_path):
    result = convert(save("a.txt", GOOD), "--output", tmp_path / "new/a.jsonl.gz")
    assert result.exit_code == 0
    assert "Read 1 document, 1 mention and 1 relation." in result.stdout
    assert "a.txt, line 3, document 1: D2" in result.stdout
    assert json.loads(gzip.decompress((tmp_path / "new/a.jsonl.gz").read_bytes()))["id"] == "1"


@pytest.mark.parametrize("format", WRITABLE)
def test_every_output_is_recognised_again(convert, save, tmp_path, report, format):
    assert convert(save("a.txt", GOOD), "-o", tmp_path / "out", "--to", format).exit_code == 0
    [record] = read_records(tmp_path / "out", report=report)
    assert (record.id, record.text) == ("1", "Lithium caused tremor.")


def test_pipes_carry_only_records(convert):
    result = convert("-", "-o", "-", stdin=gzip.compress(GOOD.encode()))
    assert json.loads(result.stdout)["text"] == "Lithium caused tremor."
    assert "Read 1 document" in result.stderr


def test_a_broken_record_leaves_the_old_output(convert, save, tmp_path):
    source, output = save("a.txt", GOOD + BROKEN), save("out.jsonl", "old")
    result = convert(source, "-o", output, "--overwrite")
    assert result.exit_code == 1
    assert "a.txt, line 6, document 2: expected a mention" in result.stderr
    assert (output.read_text(), sorted(tmp_path.iterdir())) == ("old", [source, output])
    assert convert(source, "-o", output, "--overwrite", "--skip-broken").exit_code == 0
    assert len(list(read_records(output))) == 1


def test_an_output_is_not_overwritten_unasked(convert, save):
    output = save("out.jsonl", "old")
    result = convert(save("a.txt", GOOD), "-o", output)
    assert (result.exit_code, output.read_text()) == (1, "old")
    assert "--overwrite" in result.stderr


@pytest.mark.parametrize("given", ["in", "in/a.ann", "in/a.txt"])
@pytest.mark.parametrize(
    ("output", "to"), [("in/a.txt", "jsonl"), ("link", "jsonl"), ("in", "brat")]
)
def test_an_input_is_never_overwritten(convert, save, tmp_path, given, output, to):
    text, annotations = save("in/a.txt", "Lithium"), save("in/a.ann", "T1\tDrug 0 7\tLithium\n")
    (tmp_path / "link").symlink_to(annotations)
    result = convert(tmp_path / given, "-o", tmp_path / output, "--to", to, "--overwrite")
    assert (result.exit_code, "would replace the input" in result.stderr) == (1, True)
    assert (text.read_text(), annotations.read_text()[:2]) == ("Lithium", "T1")


def test_a_remote_output_is_refused(convert, save, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = save("a.txt", GOOD)
    result = convert(source, "-o", "s3://bucket/out.jsonl")
    assert (result.exit_code, "not a local path" in result.stderr) == (1, True)
    assert list(tmp_path.iterdir()) == [source]


def test_an_ambiguous_name_asks_for_the_format(convert, save, tmp_path):
    assert "--to" in convert(save("a.txt", GOOD), "-o", tmp_path / "out.json").stderr


def test_help_lists_every_format(convert):
    text = convert("--help").stdout
    assert [name for name in READABLE if name not in text] == []


def test_a_replaced_file_keeps_its_permissions_and_its_link(save, tmp_path):
    real = save("real.txt", "old")
    real.chmod(0o600)
    (tmp_path / "link.txt").symlink_to(real)
    with atomic_output(tmp_path / "link.txt", overwrite=True) as draft:
        draft.write_text("new")
        assert real.read_text() == "old"
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("new", 0o600)


def test_only_a_folder_replaces_a_folder(save):
    folder = save("out/old.txt", "old").parent
    with (
        pytest.raises(RelextError, match="is a folder"),
        atomic_output(folder, overwrite=True) as draft,
    ):
        draft.write_text("new")
    with atomic_output(folder, overwrite=True) as draft:
        draft.mkdir()
        (draft / "new.txt").touch()
    assert [path.name for path in folder.iterdir()] == ["new.txt"]


@pytest.mark.parametrize("content", ["", BROKEN])
def test_no_documents_is_a_failure(convert, save, tmp_path, content):
    result = convert(save("a.pubtator", content), "-o", tmp_path / "out.jsonl", "--skip-broken")
    assert (result.exit_code, "no documents" in result.stderr) == (1, True)
    assert not (tmp_path / "out.jsonl").exists()


def test_text_only_reads_past_broken_annotations(convert, save):
    result = convert(save("a.txt", "1|t|Title\n1\tnonsense\n"), "-o", "-", "--text-only")
    assert json.loads(result.stdout).keys() == {"id", "text", "passages"}


def test_an_integer_beyond_64_bits_survives_a_docbin(convert, save, tmp_path):
    meta = {"hash": 2**70, "list": [-(2**63) - 1, 2**64 - 1], "digits": "1" * 30}
    convert(save("a.jsonl", {"text": "a", "meta": meta}), "-o", tmp_path / "a.spacy")
    assert next(read_records(tmp_path / "a.spacy")).meta == meta


def test_label_studio_tasks_come_with_their_config(convert, save, tmp_path):
    source = save("a.txt", GOOD.replace("CID", 'a<"b">'))
    assert convert(source, "-o", tmp_path / "out/a.labelstudio.json").exit_code == 0
    view = etree.parse(tmp_path / "out/a.labelstudio.config.xml")
    assert view.xpath("Relations/Relation/@value") == ['a<"b">']
    assert view.xpath("Labels[@name='label'][@toName='text']/Label/@value") == [
        "Chemical",
        "ENTITY",
    ]
    assert len(list(read_records(tmp_path / "out", annotations=False))) == 1
