import re

import pytest

from spacy_relext.formats import input_files, read_records, write_records
from spacy_relext.records import Entity, Mention, Record, Relation
from spacy_relext.records.errors import RecordError, RelextError

TEXT = "Aspirin blocks COX.\nRenal and hepatic failure followed.\n"
SPANS = "T1\tDrug 0 7\tAspirin\nT2\tBlock 8 14\tblocks\nT3\tGene 15 18\tCOX\n"
LATER = "T4\tDisease 20 45\tRenal and hepatic failure\n"


@pytest.fixture
def brat(save, read):
    def load(annotations, text=TEXT):
        save("doc.txt", text)
        return read("doc.ann", annotations)[0]

    return load


def test_an_event_is_directed_by_its_roles_and_stands_for_its_trigger(brat, triples):
    record = brat(f"R1\tCauses Arg2:T4 Arg1:E1\t\nE1\tBlock:T2 Theme:T3 Agent:T1\n{SPANS}{LATER}")
    assert triples(record) == [
        ("blocks", "Causes", "Renal and hepatic failure"),
        ("Aspirin", "Block", "COX"),
    ]


def test_symmetry_is_set_for_each_label(save, brat):
    save(
        "annotation.conf", "[relations]\nBinds Arg1:A, Arg2:B, <REL-TYPE>:symmetric\nHits Arg1:A\n"
    )
    record = brat(f"{SPANS}R1\tBinds Arg1:T1 Arg2:T3\nR2\tHits Arg1:T1 Arg2:T3\n*\tSame T1 T2 T3\n")
    assert [(r.label, r.head, r.tail, r.symmetric) for r in record.relations] == [
        ("Binds", 0, 2, True),
        ("Hits", 0, 2, False),
        ("Same", 0, 1, True),
        ("Same", 0, 2, True),
        ("Same", 1, 2, True),
    ]


def test_nested_and_gapped_mentions_that_share_a_start_stay_distinct(brat):
    record = brat(f"{LATER}T5\tDisease 20 25;38 45\tRenal failure\nT6\tOrgan 20 25\tRenal\n")
    assert [entity.mentions for entity in record.entities] == [
        [Mention(20, 45)],
        [Mention(20, 45, ((20, 25), (38, 45)))],
        [Mention(20, 25)],
    ]


def test_ids_attributes_and_notes_survive_a_round_trip(brat, tmp_path, report):
    record = brat(
        f"{SPANS}N1\tReference T1 MESH:D1\tAspirin\nN2\tReference T1 CHEBI:2\tAspirin\n"
        "A1\tNegated T2\nM1\tLevel T2 High\nR1\tHits Arg1:T1 Arg2:T3\n"
        "#1\tAnnotatorNotes R1\tSure?\n"
    )
    assert (record.entities[0].id, record.entities[0].meta) == (
        "MESH:D1",
        {"other_ids": ["CHEBI:2"]},
    )
    assert record.entities[1].meta == {"attributes": {"Negated": True, "Level": "High"}}
    assert record.relations[0].meta == {"notes": ["Sure?"]}
    write_records([record], tmp_path / "out", format="brat", report=report)
    assert list(read_records(tmp_path / "out")) == [record]
    assert report.notes() == ""


@pytest.mark.parametrize(
    ("text", "start"),
    [
        (TEXT.replace("\n", "\r\n"), 20),
        (TEXT.replace("\n", "\r\n"), 21),
        (TEXT, 21),
        (f"\ufeff{TEXT}", 20),
        (f"\ufeff{TEXT}", 21),
        (TEXT.replace("COX", "C💊X"), 21),
    ],
)
def test_offsets_under_other_line_ends_and_marks(brat, quoted, text, start):
    assert quoted(brat(f"T1\tOrgan {start} {start + 5}\tRenal\r\n", text)) == ["Renal"]


def test_spaces_for_tabs(brat):
    assert brat(SPANS.replace("\t", " ")) == brat(SPANS)


def test_a_lost_mention_keeps_its_relation_and_an_undefined_one_is_reported(brat, report):
    lines = "T9\tGene 0 3\tBRCA\nR1\tHits Arg1:T1 Arg2:T9\nR2\tHits Arg1:T1 Arg2:T77\n"
    record = brat(SPANS + lines)
    [relation] = record.relations
    assert record.entities[relation.tail].mentions == []
    assert "line 6, document doc: R2" in report.notes()


def test_bionlp_files(save, triples):
    save("doc.a1", SPANS)
    save("doc.a2", "E1\tBlock:T2 Agent:T1 Theme:T3\n")
    [record] = read_records(save("doc.txt", TEXT).parent)
    assert triples(record) == [("Aspirin", "Block", "COX")]


def test_a_pair_is_one_unit(save):
    text, annotations, alone = save("a.txt", TEXT), save("a.ann", SPANS), save("b.txt", TEXT)
    assert (
        input_files(text.parent) == input_files([annotations, text, alone]) == [annotations, alone]
    )
    assert input_files(text.parent, "text") == [text, alone]


def test_errors(read, brat):
    with pytest.raises(RecordError, match=r"there is no alone\.txt"):
        read("alone.ann", SPANS)
    with pytest.raises(RecordError, match="line 4, document doc: T1 is defined twice"):
        brat(SPANS + SPANS)


def test_ids_cannot_leave_the_folder_or_collide(tmp_path, report):
    records = [Record("text", id) for id in ("../up", "a", "a", None)]
    write_records(records, tmp_path / "out", format="brat", report=report)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert sorted(path.stem for path in tmp_path.glob("out/*.ann")) == ["4", "_._up", "a", "a-3"]


def test_overwriting_spares_a_folder_with_other_files(save):
    thesis = save("out/thesis.txt", "Years of work")
    with pytest.raises(RelextError, match=r"holds thesis\.txt"):
        write_records([Record("text")], thesis.parent, format="brat", overwrite=True)
    assert thesis.exists()


def test_a_quoted_text_may_run_over_lines(brat, quoted, report):
    record = brat("T1\tX 15 25\tCOX.\nRenal\nT2\tDrug 0 7\tAspirin\n")
    assert (quoted(record), report.notes()) == (["COX.\nRenal", "Aspirin"], "")


def test_any_label_is_valid_in_the_configuration_and_comes_back(tmp_path, report):
    labels = ["Effet indésirable", "Effet_indesirable", "药物", "疾病", "CPR:4"]
    meta = {"attributes": {"Degré": "très élevé"}}
    entities = [Entity(label, [Mention(0, 4)], meta=meta) for label in labels]
    record = Record("text", "a", entities, [Relation(0, 1, "lié à", symmetric=True)])
    write_records([record], tmp_path / "out", format="brat", report=report)
    lines = (tmp_path / "out/annotation.conf").read_text().splitlines()
    names = [line.split("\t")[0] for line in lines if line and line[0] not in "#[<"]
    assert len(set(names)) == 7
    assert all(re.fullmatch(r"[A-Za-z0-9_-]+", name) for name in names)
    assert "| 药物" in (tmp_path / "out/visual.conf").read_text("utf-8")
    assert list(read_records(tmp_path / "out")) == [record]
