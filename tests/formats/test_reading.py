"""What all readers share: finding files, other ways to save them, and broken records."""

import gzip
import json
import random
import re

import pytest

from spacy_relext.formats import Report, read_records, read_with_places
from spacy_relext.formats.common import source
from spacy_relext.records.errors import RecordError, RelextError
from spacy_relext.records.json_form import record_from_json, record_to_json

SPAN = {"start": 0, "end": 4, "text": "Café", "label": "A", "labels": ["A"]}
BIOC = {
    "id": "1",
    "passages": [
        {
            "offset": 0,
            "text": "Café au lait",
            "annotations": [
                {
                    "id": "0",
                    "infons": {"type": "A"},
                    "text": "Café",
                    "locations": [{"offset": 0, "length": 4}],
                }
            ],
        }
    ],
    "relations": [{"infons": {"type": "R"}, "nodes": [{"refid": "0", "role": "x"}] * 2}],
}
JSON_FILES = {
    "native": {
        "text": "Café",
        "entities": [{"label": "A", "mentions": [SPAN]}],
        "relations": [{"head": 0, "tail": 0, "label": "R"}],
    },
    "bioc": BIOC,
    "prodigy": {
        "text": "Café",
        "answer": "accept",
        "spans": [SPAN],
        "tokens": [SPAN],
        "relations": [{"head_span": SPAN, "child": 0, "label": "R"}],
    },
    "studio": {
        "id": 1,
        "data": {"text": "Café"},
        "annotations": [
            {
                "result": [
                    {"id": "a", "value": SPAN},
                    {"type": "relation", "from_id": "a", "to_id": "a", "labels": ["R"]},
                ]
            }
        ],
    },
    "docred": {
        "sents": [["Café"]],
        "vertexSet": [[{"pos": [0, 1], "sent_id": 0, "type": "A"}]],
        "labels": [{"h": 0, "t": 0, "r": "R"}],
    },
    "scierc": {
        "sentences": [["Café"]],
        "ner": [[[0, 0, "A"]]],
        "relations": [[[0, 0, 0, 0, "R"]]],
        "clusters": [[[0, 0]]],
    },
}
FILES = {
    f"{name}.json": json.dumps([data] * 2, indent=1, ensure_ascii=False)
    for name, data in JSON_FILES.items()
} | {
    "lines.jsonl": '{"text": "Café"}\n{"text": "b"}\n',
    "pubtator.txt": "1|t|Café\n1|a|b\n1\t0\t4\tCafé\tA\tD1\n1\tR\tD1\tD1\n\n2|t|c\n",
    "semeval.txt": (
        '1\t"<e1>Café</e1> <e2>b</e2>"\nR(e1,e2)\nComment:\n\n2\t"<e1>a</e1> <e2>b</e2>"\nOther\n'
    ),
    "medline.txt": "PMID- 1\nTI  - Café\nAB  - b\n      c\n\nPMID- 2\nTI  - d\n",
    "table.csv": "id,text\n1,Café\n2,b\n",
    "bioc.xml": (
        "<collection>\n<document><id>1</id><passage><offset>0</offset><text>Café</text>\n"
        "<annotation id='0'><location offset='0' length='4'/><text>Café</text></annotation>"
        "</passage></document>\n</collection>\n"
    ),
    "pubmed.xml": (
        "<PubmedArticleSet>\n<PubmedArticle><MedlineCitation><PMID>1</PMID><Article>\n"
        "<ArticleTitle>Café</ArticleTitle></Article></MedlineCitation></PubmedArticle>"
        "</PubmedArticleSet>"
    ),
    "doc.ann": (
        "T1\tA 0 4\tCafé\nT2\tA 5 7;8 12\tau lait\nR1\tR Arg1:T1 Arg2:E1\n"
        "E1\tA:T2 X:T1 Y:T1\n*\tS T1 T2\nA1\tN T1\nN1\tReference T1 a:b\tx\n"
    ),
    "doc.con": 'c="café" 1:0 1:0||t="A"\nc="lait" 1:2 1:2||t="A"\n',
}
SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n") + "  \n",
    "no blank lines": lambda text: text.replace("\n\n", "\n").rstrip(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.fixture(autouse=True)
def text_of_standoff_files(request, save):
    if "name" in request.fixturenames:
        save("doc.txt", "Café au lait")


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("name", FILES)
def test_a_file_saved_another_way_gives_the_same_records(read, name, way):
    clean = read(name, FILES[name])
    assert "Café" in clean[0].text
    assert read(name, SAVED[way](FILES[name])) == clean


@pytest.mark.parametrize("name", [name for name in FILES if not name.startswith("doc.")])
def test_another_encoding_is_named_with_its_line_and_can_be_chosen(read, name):
    content = FILES[name].encode("cp1252")
    line = FILES[name].partition("é")[0].count("\n") + 1
    with pytest.raises(RecordError, match=rf"line {line}: .*(?i:encoding)"):
        read(name, content)
    assert read(name, content, encoding="cp1252") == read(name, FILES[name])


@pytest.mark.parametrize("name", [name for name in FILES if not name.startswith("doc.")])
def test_content_is_enough_to_tell_the_format(read, name):
    assert read("download", FILES[name]) == read(name, FILES[name])
    assert read(name.replace("txt", "pubtator"), "") == []


@pytest.mark.parametrize("name", FILES)
def test_damage_gives_a_message_or_a_valid_record(read, name):
    """Each word or number in turn is swapped for something of another kind."""
    words = list(
        re.finditer(r'"[^"\n]*"|[\w-]+|[\t\n]' if "json" in name else r"\w+|\W", FILES[name])
    )
    others = ["null", "-1", "99", "1.5", "[]", "[[]]", '{"a": 1}', '""', '"x"', "", "\t", "\n", "٣"]
    rng = random.Random(0)
    for word in rng.sample(words, min(len(words), 60)):
        for other in rng.sample(others, 5):
            damaged = FILES[name][: word.start()] + other + FILES[name][word.end() :]
            broken = []
            for record in read(name, damaged, on_error=broken.append):
                assert record_from_json(record_to_json(record)) == record
            assert all(name in fault.place.file and fault.cause for fault in broken)


def test_a_large_array_is_read_in_pieces_with_its_line_numbers(save):
    texts = [f'{n} "quoted" \\ é ' * (n % 50) for n in range(6_000)] + ["long " * 500_000]
    path = save("a.json", "[\n" + ",\n".join(json.dumps({"text": text}) for text in texts) + "]")
    placed = list(read_with_places(path))
    assert [record.text for _, record in placed] == texts
    assert [place.line for place, _ in placed] == list(range(2, len(texts) + 2))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "cut', "not valid JSON"),
        (b'{"text": "\\ud83d"}', "surrogate"),
        (b'{"text": 7}', 'needs a string "text"'),
        (b"7", "must be an object"),
        (b'{"text": "a", "deep": ' + b"[" * 100 + b"]" * 100 + b"}", "nested too deeply"),
        (b'{"text": "a", "deep": ' + b"[" * 10**6 + b"]" * 10**6 + b"}", "nested too deeply"),
    ],
    ids=range(6),
)
@pytest.mark.parametrize("number", [1, 2])
def test_reading_goes_on_after_a_broken_line(read, report, line, cause, number):
    lines = [b'{"text": "a"}', b'{"text": "b"}']
    lines.insert(number - 1, line)
    with pytest.raises(RecordError, match=rf"a\.jsonl, line {number}: .*{cause}"):
        read("a.jsonl", b"\n".join(lines))
    broken = []
    records = read("a.jsonl", b"\n".join(lines), on_error=broken.append)
    assert [record.text for record in records] == ["a", "b"]
    assert [fault.place.line for fault in broken] == [number]
    assert report.lost["broken records"].count == 1


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("a.txt", "1|t|a\n2|t|b\n" + "2\tR\tD1\tD2\n" * 1_000),
        ("a.jsonl", '{"text": "a"}\n{"text": "' + "x" * 9_000 + '"}'),
        ("a.json", '[{"text": "a"},\n{"text": "' + "x" * 9_000 + '"}]'),
    ],
    ids=range(3),
)
def test_a_record_over_the_limit_is_refused(read, monkeypatch, file, content):
    monkeypatch.setattr(source, "MAX_RECORD_CHARS", 5_000)
    with pytest.raises(RecordError, match=r"line 2: .*over the limit of 5,000 characters"):
        read(file, content)


@pytest.mark.parametrize("indent", [None, 1])
def test_an_array_has_the_values_that_python_reads(read, indent):
    meta = {"none": float("nan"), "words": '": NaN', "huge": 2**70, "share": 0.1, "list": [[], {}]}
    content = json.dumps([{"text": "💊 " * 30, "meta": meta}] * 2_000, indent=indent)
    records = read("a.json", content)
    assert [record.meta for record in records] == [meta | {"none": None}] * 2_000
    assert records[-1].text == "💊 " * 30


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("a.jsonl.gz", gzip.compress(b'{"text": "a"}\n' * 9)[:-12], "cut short"),
        ("a.json", '[{"text": "a"},\n{"text": "b"}', "line 2: .* the file ends"),
        ("a.xml", "<collection>\n<document>", "line 2: not valid XML"),
        ("a.xlsx", b"PK\x03\x04rest", "save it as CSV"),
        ("a.json", '[{"text": "a"},\n{"deep": ' + "[" * 10**6, "line 2: .*nested too deeply"),
        ("a.jsonl", b'{"text": "a"}\n' * 9_000 + b'{"text": "\xe9"}', "line 9001: not UTF-8"),
        ("a.dat", "Some words", "--from"),
    ],
    ids=range(7),
)
def test_a_broken_file_does_not_stop_the_next(save, file, content, cause):
    paths = [save(file, content), save("z.txt", "Next")]
    with pytest.raises(RecordError, match=cause):
        list(read_records(paths))
    broken = []
    assert list(read_records(paths, on_error=broken.append, report=Report()))[-1].text == "Next"
    assert len(broken) == 1


def test_folders_are_sorted_and_searched_to_any_depth(save, tmp_path, report):
    for path in ("b.txt", "a/z.txt", "c.TXT.gz", ".hidden/x.txt", "README.md"):
        save(path, "text")
    (tmp_path / "a/loop").symlink_to(tmp_path)
    assert [record.id for record in read_records(tmp_path, report=report)] == ["z", "b", "c"]
    assert "README.md" in report.notes()


def test_mistakes_in_the_call_fail_at_once(tmp_path):
    with pytest.raises(RelextError, match="no file or folder"):
        read_records(tmp_path / "missing")
    with pytest.raises(RelextError, match="no readable files"):
        read_records(tmp_path)
    with pytest.raises(RelextError, match="one of bioc, bioc-json"):
        read_records(tmp_path, format="conll")


def test_losses_warn_when_nobody_takes_the_report(save):
    with pytest.warns(UserWarning, match="mentions outside the text: 1"):
        list(read_records(save("a.txt", "1|t|a\n1\t50\t54\tword\tA\n")))


def test_half_a_surrogate_pair_in_an_array_moves_no_offset(read, report):
    [record] = read("a.json", r'[{"text": "\ud83d\u0041 \udc00 \ud83d\udc8a \\ud83d"}]')
    assert record.text == "\ufffdA \ufffd 💊 \\ud83d"
    assert "surrogate pairs, read as U+FFFD: 2" in report.notes()
