"""One annotated sentence in each layout: character spans, token spans, names and pair rows."""

import json
import random
import re

import pytest

from spacy_relext.formats import read_records
from spacy_relext.records.errors import RecordError
from spacy_relext.records.json_form import record_from_json, record_to_json

TEXT = "Then lithium caused café tremor ."
TOKENS = TEXT.split()
HEAD, TAIL = "lithium", "café tremor"
ROW = f"{TEXT},{HEAD},{TAIL},causes"
OBJECTS = {
    "tacred": {
        "token": TOKENS,
        "subj_start": 1,
        "subj_end": 1,
        "obj_start": 3,
        "obj_end": 4,
        "relation": "causes",
    },
    "opennre": {
        "token": TOKENS,
        "h": {"pos": [3, 5]},
        "t": {"pos": [1, 2]},
        "relation": "causes(e2,e1)",
    },
    "opennre_text": {
        "text": TEXT,
        "h": {"pos": [5, 12]},
        "t": {"name": TAIL},
        "relation": "causes",
    },
    "fewrel": {
        "causes": [{"tokens": TOKENS, "h": [HEAD, "Q1", [[1]]], "t": [TAIL, "Q2", [[3, 4]]]}]
    },
    "spert": {
        "tokens": TOKENS,
        "entities": [{"type": "A", "start": 1, "end": 2}, {"type": "B", "start": 3, "end": 5}],
        "relations": [{"type": "causes", "head": 0, "tail": 1}],
    },
    "doccano": {
        "text": TEXT,
        "entities": [
            {"id": 9, "label": "B", "start_offset": 20, "end_offset": 31},
            {"id": 0, "label": "A", "start_offset": 5, "end_offset": 12},
        ],
        "relations": [{"from_id": 0, "to_id": 9, "type": "causes"}],
    },
    "ubiai": {
        "document": TEXT,
        "tokens": [
            {"start": 5, "end": 12, "token_start": 1, "entityLabel": "A"},
            {"start": 20, "end": 31, "token_start": 3, "entityLabel": "B"},
        ],
        "relations": [{"head": 1, "child": 3, "relationLabel": "causes"}],
    },
    "medcat": {
        "projects": [
            {
                "documents": [
                    {
                        "text": TEXT,
                        "annotations": [
                            {"id": 1, "cui": "C1", "start": 5, "end": 12},
                            {"id": 2, "cui": "C2", "start": 20, "end": 31, "value": TAIL},
                            {"id": 3, "cui": "C3", "start": 0, "end": 4, "deleted": True},
                        ],
                        "relations": [{"start_entity": 1, "end_entity": 2, "relation": "causes"}],
                    }
                ]
            }
        ]
    },
    "casrel": {"text": TEXT, "triple_list": [["Lithium", "causes", TAIL]]},
    "duie": {
        "text": TEXT,
        "spo_list": [{"subject": HEAD, "predicate": "causes", "object": {"@value": TAIL}}],
    },
    "gliner2": {
        "input": TEXT,
        "output": {
            "entities": {"A": [HEAD]},
            "relations": [{"causes": {"head": HEAD, "tail": TAIL}}],
        },
    },
    "named": {"text": TEXT, "relations": [{"head": HEAD, "tail": TAIL, "label": "causes"}]},
    "flat": {
        "sentence": TEXT,
        "head": {"word": HEAD},
        "tail": {"word": TAIL},
        "relation": "causes",
    },
}
WEBANNO = """#FORMAT=WebAnno TSV 3.3
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue
#T_SP=custom.Entity|identifier|value
#T_RL=custom.Link|label|BT_custom.Entity

#Text=Then lithium caused café tremor .
1-1\t0-4\tThen\tRB\t_\t_\t_\t_
1-2\t5-12\tlithium\tNN\tD1\tA\t_\t_
1-4\t20-24\tcafé\tNN\t*[1]\tB\\_1[1]\tcauses\t1-2[0_1]
1-5\t25-31\ttremor\tNN\t*[1]\tB\\_1[1]\t_\t_
"""
FILES = {f"{name}.json": json.dumps(value, indent=1) for name, value in OBJECTS.items()} | {
    "roles.csv": f"Sentence,Subject,Object,Relation\n{ROW}\n",
    "numbered.csv": f"text,e1,e2,label,e1_start,e1_end,e2_start,e2_end\n{ROW},5,11,20,30\n",
    "short.csv": f"sentence,term1,term2,relation,b1,e1,b2,e2\n{ROW},5,12,20,31\n",
    "tokens.csv": f"text,head,tail,label,head_start,head_end,tail_start,tail_end\n{ROW},1,2,3,5\n",
    "typed.tsv": (
        "text\tDrug start\tDrug end\tEffect start\tEffect end\tlabel\n"
        f"{TEXT}\t5\t12\t20\t31\tcauses\n"
    ),
    "marked.csv": "sentence;label\nThen [E1]lithium[/E1] caused <e2>café tremor</e2> .;causes\n",
    "webanno.tsv": WEBANNO,
    "ddi.xml": (
        f'<document id="d">\n<sentence text="{TEXT}">\n<entity id="a" charOffset="5-11" type="A"/>'
        '<entity id="b" charOffset="20-30" type="B"/>\n<pair e1="a" e2="b" ddi="true" '
        'type="causes"/><pair e1="b" e2="a" ddi="false"/></sentence></document>\n'
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_each_layout_gives_the_sentence_and_its_relation(read, quoted, triples, name):
    [record] = read(name, FILES[name])
    assert (record.text, triples(record)) == (TEXT, [(HEAD, "causes", TAIL)])
    assert sorted(quoted(record)) == [TAIL, HEAD]
    resaved = FILES[name].replace("\n", "\r\n").encode("utf-8-sig")
    assert read(name, resaved) == read(name.partition(".")[0] + ".txt", FILES[name]) == [record]
    [bare] = read(name, FILES[name], annotations=False)
    assert (bare.text, bare.entities, bare.relations) == (TEXT, None, None)


@pytest.mark.parametrize("name", FILES)
def test_damage_gives_a_message_or_a_valid_record(read, name):
    words = list(re.finditer(r'"[^"\n]*"|[\w-]+' if "json" in name else r"\w+|\W", FILES[name]))
    others = ["null", "-1", "99", "1.5", "[]", "[[]]", '{"a": 1}', '""', '"x"', "", "\t", "\n", "٣"]
    rng = random.Random(0)
    for word in rng.sample(words, min(len(words), 30)):
        for other in rng.sample(others, 4):
            damaged = FILES[name][: word.start()] + other + FILES[name][word.end() :]
            for record in read(name, damaged, on_error=lambda broken: None):
                assert record_from_json(record_to_json(record)) == record


def test_rows_of_one_text_are_one_partial_record(read, triples):
    rows = "a b c,a,b,TRUE\nx y,x,y,\na b c,a,c,False\n"
    first, unknown = read("a.csv", f"text,head,tail,label\n{rows}")
    assert triples(first) == [("a", "RELATED", "b"), ("a", None, "c")]
    assert (len(first.entities), first.partial) == (3, ("entities", "relations"))
    assert (len(unknown.entities), unknown.relations) == (2, None)


def test_zero_among_several_classes_is_a_class(read):
    [record] = read("a.csv", "text,head,tail,label\na b c,a,b,0\na b c,a,c,2\n")
    assert [relation.label for relation in record.relations] == ["0", "2"]


@pytest.mark.parametrize(
    ("header", "cells", "advice", "fields", "label"),
    [
        ("drug,effect,label", "causes", "drug,effect,label", "drug,effect,label", "causes"),
        ("head,tail,verdict", "no", "head,tail,LABEL", "head,tail,verdict", None),
        ("head,tail,relation,label", "causes,0", "head,tail,LABEL", "head,tail,label", None),
    ],
)
def test_unclear_columns_are_listed_and_can_be_named(
    read, triples, header, cells, advice, fields, label
):
    content = f"body,{header}\n{TEXT},{HEAD},{TAIL},{cells}\n"
    with pytest.raises(RecordError, match=rf"\['body', .*--pair-fields \"{advice}\""):
        read("a.csv", content, text_field="body")
    [record] = read("a.csv", content, text_field="body", pair_fields=fields)
    assert triples(record) == [(HEAD, label, TAIL)]


def test_a_name_has_every_mention_that_is_not_part_of_a_longer_name(read, quoted, report):
    text = "Lung cancer is a cancer, and cancers kill; cancer."
    triples = [["Lung cancer", "is", "cancer"], ["cancer", "is", "absent"]]
    [record] = read("a.jsonl", {"text": text, "triple_list": triples})
    assert [[m.start for m in entity.mentions] for entity in record.entities] == [[0], [17, 43], []]
    assert (len(record.relations), "absent" in report.notes()) == (2, True)


def test_splits_in_one_file_are_not_mixed(read):
    with pytest.raises(RecordError, match=r"several lists .*'train', 'test'"):
        read("a.json", {"train": [OBJECTS["spert"]], "test": [OBJECTS["spert"]]})


def test_webanno_counts_utf16_and_keeps_ids(read, quoted):
    [record] = read("a.tsv", WEBANNO.replace("Then", "💊💊"))
    assert quoted(record) == [HEAD, TAIL]
    assert [(e.label, e.id) for e in record.entities] == [("A", "D1"), ("B_1", None)]


def test_xmi_is_refused_with_advice(read):
    with pytest.raises(RecordError, match=r"UIMA XMI.*WebAnno TSV"):
        read("a.xmi", '<?xml version="1.0"?><xmi:XMI xmlns:xmi="x"/>')


@pytest.mark.parametrize(
    ("abstracts", "relation", "label"),
    [
        ("abstracts", "CPR:3\tY \tUPREGULATOR", "CPR:3"),
        ("abstracts", "CPR:10\tN \tNOT", None),
        ("abstracs", "INHIBITOR", "INHIBITOR"),
    ],
)
def test_chemprot_is_read_through_any_of_its_files(save, triples, abstracts, relation, label):
    files = [
        save(f"x_{abstracts}.tsv", '7\t"Big" title\tLithium binds COX.\n8\tOther\tNothing.\n'),
        save("x_entities.tsv", "7\tT2\tGENE\t26\t29\tCOX\n7\tT1\tCHEMICAL\t12\t19\tLithium\n"),
        save("x_relations.tsv", f"7\t{relation}\tArg1:T1\tArg2:T2\n"),
    ]
    for path in [*files, files[0].parent]:
        assert list(map(triples, read_records(path))) == [[("Lithium", label, "COX")], []]


def test_chemprot_as_a_spreadsheet_saves_it(save, quoted):
    save("x_entities.tsv", "12345.0;T1;CHEMICAL;6;13;Lithium\r\n")
    [record] = read_records(save("x_abstracts.tsv", '"12345","Title","Lithium, they say."\r\n'))
    assert (record.id, quoted(record), record.relations) == ("12345", ["Lithium"], None)


def test_names_in_two_cases_are_one_entity(read):
    output = {"entities": {"A": ["Lithium"]}, "relations": [{"R": {"head": HEAD, "tail": TAIL}}]}
    [record] = read("a.jsonl", {"input": TEXT, "output": output})
    assert [entity.label for entity in record.entities] == ["A", "ENTITY"]
