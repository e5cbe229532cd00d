import json

import pytest
from lxml import etree

from spacy_relext.formats import read_records, write_records
from spacy_relext.records import Entity, Mention, Record, Relation
from spacy_relext.records.errors import RecordError

TITLE, ABSTRACT = "β-blockers 💊 and naïve rats", "Then 5 µg caused tremor."


def annotation(id, offset, length, text, **infons):
    location = {"offset": offset, "length": length}
    return {"id": id, "infons": {"type": "T"} | infons, "text": text, "locations": [location]}


def document(size=len, relations=(), passage_shift=0, relative=False):
    second = size(TITLE) + 1
    rats = annotation("a", size(TITLE[:-4]), 4, "rats", identifier="10116")
    base = 0 if relative else second
    dose = annotation("b", base + 5, size("5 µg") - 2 * size("5"), "µg")
    dose["locations"][0]["offset"] = base + size("Then 5 ")
    tremor = annotation("c", base + size(ABSTRACT[:-7]), 6, "tremor", identifier="D1")
    passages = [
        {"offset": 0, "infons": {"type": "title"}, "text": TITLE, "annotations": [rats]},
        {"offset": second + passage_shift, "text": ABSTRACT, "annotations": [dose, tremor]},
    ]
    return {"id": "1", "passages": passages, "relations": list(relations)}


@pytest.mark.parametrize(
    "counted",
    [
        {},
        {"size": lambda text: len(text.encode())},
        {"size": lambda text: len(text.encode("utf-16-le")) // 2},
        {"passage_shift": 5},
        {"relative": True},
    ],
)
def test_spans_are_right_however_offsets_are_counted(read, report, quoted, counted):
    [record] = read("a.json", document(**counted))
    assert record.text == f"{TITLE} {ABSTRACT}"
    assert quoted(record) == ["rats", "µg", "tremor"]
    assert (len(report.repaired), report.lost) == (len(counted), {})


def nodes(*pairs):
    return [{"refid": id, "role": role} for id, role in pairs]


@pytest.mark.parametrize(
    "relation",
    [
        {"infons": {"type": "R"}, "nodes": nodes(("a", "x"), ("c", "y"))},
        {"infons": {"type": "R"}, "nodes": nodes(("c", "obj"), ("a", "subj"))},
        {
            "infons": {"type": "Relation", "relation type": "R"},
            "nodes": nodes(("c", "Arg2"), ("a", "Arg1")),
        },
        {
            "infons": {"event type": "R"},
            "nodes": nodes(("b", "Trigger"), ("c", "Site"), ("a", "Host")),
        },
        {"infons": {"type": "R", "entity1": "10116", "entity2": "D1"}},
        {"infons": {"type": "R", "entity1": "a", "entity2": "c"}},
        {"infons": {"relation": "R", "Disease": "D1", "Chemical": "10116"}},
        {
            "infons": {"type": "R", "role1": "T|10116", "role2": "T|D1"},
            "nodes": nodes(("0", "0,1")),
        },
        {"infons": {"type": "R", "role1": {"identifier": "10116"}, "role2": {"identifier": "D1"}}},
    ],
)
def test_relations_by_nodes_or_infons(read, triples, relation):
    [record] = read("a.json", document(relations=[relation]))
    assert triples(record) == [("rats", "R", "tremor")]


def test_a_relation_to_nothing_is_reported(read, report):
    relation = {"id": "R9", "nodes": nodes(("a", "x"), ("missing", "y"))}
    assert read("a.json", document(relations=[relation]))[0].relations == []
    assert "document 1: R9" in report.notes()


def test_passages_may_number_their_annotations_afresh(read, triples):
    def passage(offset, first, second):
        return {
            "offset": offset,
            "text": f"{first} {second}",
            "annotations": [
                annotation("0", offset, 1, first),
                annotation("1", offset + 2, 1, second),
            ],
            "relations": [{"infons": {"type": "R"}, "nodes": nodes(("0", ""), ("1", ""))}],
        }

    [record] = read("a.json", {"passages": [passage(0, "a", "b"), passage(4, "c", "d")]})
    assert record.text == "a b c d"
    assert triples(record) == [("a", "R", "b"), ("c", "R", "d")]


def test_a_huge_offset_costs_no_memory(read, quoted):
    far = {"offset": 10**14, "text": "far", "annotations": [annotation("0", 10**14, 3, "far")]}
    [record] = read("a.json", {"passages": [{"offset": 0, "text": "near"}, far]})
    assert (record.text, quoted(record)) == ("near far", ["far"])


@pytest.mark.parametrize(
    "wrap",
    [
        lambda d: {"source": "x", "infons": {"a": "b"}, "documents": [d], "key": ["after"]},
        lambda d: {"other": [1], "documents": [d]},
        lambda d: [{"documents": [d]}],
        lambda d: {"PubTator3": [d]},
        lambda d: [d],
    ],
)
def test_json_containers(read, wrap):
    assert read("a.json", wrap(document())) == read("b.json", document(), format="bioc")


def test_entities_and_dtds_are_not_loaded(save, read):
    secret = save("secret.txt", "private words")
    dtd = save("broken.dtd", "<!this is not a DTD")
    body = "<collection><document><passage><text>a {}</text></passage></document></collection>"
    [record] = read("a.xml", f'<!DOCTYPE collection SYSTEM "{dtd}">{body.format("&amp;")}')
    assert record.text == "a &"
    with pytest.raises(RecordError, match="&e; is not expanded") as error:
        read("b.xml", f'<!DOCTYPE collection [<!ENTITY e SYSTEM "{secret}">]>{body.format("&e;")}')
    assert "private" not in str(error.value)


def test_other_xml_is_named(read):
    with pytest.raises(RecordError, match="its root is <notes>"):
        read("a.xml", "<notes><p>Text</p></notes>")


def test_written_xml_is_in_the_order_of_the_dtd(tmp_path, report):
    entities = [Entity("A", [Mention(0, 1)]), Entity("B", [Mention(2, 3)])]
    path = tmp_path / "a.xml"
    write_records([Record("a\fb", "1", entities, [Relation(0, 1, "R")])], path, report=report)
    tags = " ".join(element.tag for element in etree.parse(path).iter())
    assert tags == (
        "collection source date key document id passage offset text "
        + "annotation infon infon location text " * 2
        + "relation infon infon infon node node"
    )
    assert next(read_records(path)).text == "a b"
    assert "control characters" in report.notes()


def test_a_bare_document_may_break_its_lines_anywhere(read):
    content = json.dumps(document()).replace('"id": "1", ', '"id":\n"1"\n, ').replace("]", "\n]")
    assert read("a.json", content) == read("b.json", document())


def test_a_text_node_over_ten_megabytes(read):
    body = f"<passage><offset>0</offset><text>{'word ' * 2_200_000}</text></passage>"
    [record] = read("a.xml", f"<collection><document>{body}</document></collection>")
    assert len(record.text) == 11_000_000


def test_deep_xml_is_refused(read):
    passages = "<passage>" * 1_500 + "</passage>" * 1_500
    with pytest.raises(RecordError, match="nested too deeply"):
        read(
            "a.xml",
            f"<collection><document>{passages}</document></collection>",
        )


def full_text(annotated):
    parts = [
        ("TITLE", 0, "Rats"),
        ("RESULTS", 5, "Tremor"),
        ("REF", 13, "Other"),
        ("FIG", 19, "Fit"),
    ]
    passages = [
        {
            "offset": offset,
            "text": text,
            "infons": {"section_type": section, "type": "paragraph", "year": "2012"},
            "annotations": [annotation(text, offset, len(text), text)] if annotated else [],
        }
        for section, offset, text in parts
    ]
    return {"id": "1", "passages": passages}


def test_a_full_text_has_sections_paragraphs_and_a_year(read):
    [record] = read("a.json", full_text(annotated=True))
    assert (record.text, record.meta) == ("Rats\nTremor\n\nOther\nFit", {"year": "2012"})
    assert [p.kind for p in record.passages] == ["title", "results", "references", "figure"]


@pytest.mark.parametrize(
    ("annotated", "options", "mentions"),
    [
        (False, {}, []),
        (True, {"annotations": False}, []),
        (True, {"references": False}, ["Rats", "Tremor", "Fit"]),
    ],
)
def test_references_are_left_out_and_no_offset_moves(read, quoted, annotated, options, mentions):
    [record] = read("a.json", full_text(annotated), **options)
    assert (record.text, quoted(record)) == ("Rats\nTremor\n\n     \nFit", mentions)
    assert [passage.kind for passage in record.passages] == ["title", "results", "figure"]
