import re
import shlex
from dataclasses import replace
from pathlib import Path

import pytest
import spacy
from spacy.util import load_config, load_model_from_config
from transformers import AutoConfig, BertConfig

from spacy_relext import Entity, Mention, Record, Relation, read_records, write_records
from spacy_relext.starter import encoders, prepare_training

CASES = Path(__file__).with_name("cases")


def extractor(result):
    return result.config["components"]["relation_extractor"]


def nested(records):
    """Every text is also a mention, which holds the others."""
    return [
        replace(each, entities=[*each.entities, Entity("Claim", [Mention(0, len(each.text))])])
        for each in records
    ]


def test_the_printed_command_is_quoted_for_a_shell(init, demo):
    result = init(demo[:40], output="my model")
    assert shlex.split(result.output.splitlines()[-1])[:3] == ["spacy", "train", str(result.path)]


def test_every_route_gives_the_same_model(init, demo, root):
    def model(nlp, name):
        block = dict(nlp.config.interpolate()["components"][name]["model"])
        return block | {
            "tok2vec": None,
            "feature_weight": None,
            "features": bool(block.get("features")),
        }

    plain = spacy.blank("en")
    plain.add_pipe("relext_tagger", "ner")
    plain.add_pipe("relation_extractor")
    assert model(plain, "relation_extractor")["features"]
    for path in (init(demo).path, root / "configs/sor.cfg"):
        nlp = load_model_from_config(load_config(path), auto_fill=True)
        assert [model(nlp, n) for n in plain.pipe_names] == [
            model(plain, n) for n in plain.pipe_names
        ]


def test_the_default_is_an_encoder_that_is_cut_to_fit_the_time(demo, tmp_path, monkeypatch):
    BertConfig().save_pretrained(tmp_path / "base")
    monkeypatch.setattr(encoders, "ENGLISH_ENCODER", str(tmp_path / "base"))
    write_records(demo, tmp_path / "data.jsonl")

    def words(hardware, **options):
        monkeypatch.setattr(encoders, "find_hardware", lambda: hardware)
        made = prepare_training(tmp_path / "data.jsonl", tmp_path / "m", overwrite=True, **options)
        assert re.search(r"Expect about \d+ min", made.reasons["Training"])
        return load_config(made.config)["components"]["tok2vec"]["model"]

    assert words("a GPU")["layers"] == 12 > words("a CPU")["layers"]
    assert "WordEmbed" in words("a CPU", optimize="efficiency")["@architectures"]


@pytest.mark.parametrize("kind", ["deberta", "xlnet", "bart", "t5", "gpt2"])
def test_an_encoder_that_cannot_work_is_refused_by_name(init, demo, tmp_path, kind):
    AutoConfig.for_model(kind).save_pretrained(tmp_path / "model_of_theirs")
    result = init(demo[:40], "--encoder", tmp_path / "model_of_theirs")
    assert (result.exit_code, f"of type {kind}," in result.said) == (1, True)


def test_an_encoder_that_cannot_be_read_leads_to_vectors_none(init, demo, tmp_path):
    assert "--vectors none" in init(demo[:40], "--encoder", tmp_path).said


@pytest.mark.parametrize(
    ("name", "remedy"),
    [("chinese", "pass --lang zh"), ("token_offsets", "look like token indices")],
)
def test_mentions_that_miss_the_tokens_stop_it(init, name, remedy):
    result = init(read_records(CASES / f"{name}.jsonl"))
    assert (result.exit_code, remedy in result.said) == (1, True)


def test_chinese_trains_with_its_language(init, train):
    assert train(init(read_records(CASES / "chinese.jsonl"), "--lang", "zh").path, 1).lang == "zh"


def test_texts_without_annotation_stop_it(init, demo):
    assert "spacy relext teach" in init([Record(each.text) for each in demo[:40]]).said


def test_na_is_no_label(init, train):
    nlp = train(init(read_records(CASES / "na_label.jsonl")).path, 1)
    assert len(labels := nlp.get_pipe("relation_extractor").labels) == 1
    assert "NA" not in labels


def test_an_untrained_recogniser_does_not_flood_the_extractor(init, train):
    records = list(read_records(CASES / "overlapping.jsonl"))
    doc = train(init(records).path, 1)(records[0].text)
    assert len(doc.spans["mentions"]) <= 2 * len(list(records[0].mentions()))


@pytest.mark.parametrize(
    ("change", "options", "pipeline"),
    [
        (list, [], ["tok2vec", "ner", "relation_extractor"]),
        (nested, [], ["tok2vec", "ner", "relation_extractor"]),
        (list, ["--given-entities"], ["relation_extractor"]),
    ],
)
def test_an_encoder_is_trained_and_fine_tuned(
    init, train, demo, tiny_encoder, change, options, pipeline
):
    result = init(change(demo[:10]), "--encoder", tiny_encoder, *options)
    assert train(result.path, 1).pipe_names == pipeline
    base = result.path.with_name("trained") / "model-last"
    tuned = init(change(demo[:10]), "--base", base, "--given-entities", output="tuned")
    assert tuned.config["training"]["optimizer"]["learn_rate"]["peak"] == 0.0001
    assert train(tuned.path, 1).pipe_names == pipeline


def test_the_split_is_whole_and_repeatable(init, demo):
    first, again, other = (
        [list(read_records(result.config["paths"][side])) for side in ("train", "dev")]
        for result in (
            init(demo[:40]),
            init(demo[:40], output="b"),
            init(demo[:40], "--seed", 1, output="c"),
        )
    )
    assert first == again != other
    assert sorted(first[0] + first[1], key=demo.index) == demo[:40]


def test_a_dev_set_is_taken_whole_and_out_of_the_training_data(init, demo, tmp_path):
    write_records(demo[30:50], tmp_path / "dev.jsonl")
    result = init([*demo[:40], Record("Not annotated.")], "--dev", tmp_path / "dev.jsonl")
    assert list(read_records(result.config["paths"]["train"])) == demo[:30]
    assert list(read_records(result.config["paths"]["dev"])) == demo[30:50]
    assert "Left out 1 with no annotation. Left out 10 whose text is in the dev" in result.said


def test_labels_are_exclusive_unless_a_pair_has_two(init, demo):
    simple = [replace(each, relations=each.relations[:1]) for each in demo[:40]]
    assert extractor(init(simple))["exclusive"]
    for each in simple:
        each.relations += [replace(relation, label="affects") for relation in each.relations]
    result = init(simple, "--overwrite")
    assert not extractor(result)["exclusive"]
    assert "Labels: independent" in result.said


def test_relations_join_entities_if_one_has_two_mentions(init, demo):
    single = [each for each in demo if {len(e.mentions) for e in each.entities} == {1}]
    assert "Relations: between mentions" in init(single[:40]).said
    for each in single:
        each.entities[0].mentions.append(Mention(len(each.text) - 1, len(each.text)))
    assert "Relations: between entities" in init(single[:40], "--overwrite").said


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        ("all", ["causes", "treats"]),
        ("treats, causes", ["causes", "treats"]),
        ("treats", ["treats"]),
    ],
)
def test_symmetric_option(init, demo, option, expected):
    assert extractor(init(demo[:40], "--symmetric", option))["symmetric"] == expected


def test_symmetry_that_the_data_declares(init, demo):
    for relation in (relation for each in demo for relation in each.relations):
        relation.symmetric = relation.label == "treats"
    assert extractor(init(demo[:40]))["symmetric"] == ["treats"]


def test_labels_option_drops_the_others(init, demo):
    records = read_records(init(demo[:40], "--labels", "treats").config["paths"]["train"])
    assert {r.label for each in records for r in each.positive_relations()} == {"treats"}


def test_overlapping_mentions_are_found_in_a_span_group(init, train):
    def record(number):
        text = f"Case {number} : low iron diet caused rash"
        spans = {"Diet": "low iron diet", "Drug": "iron", "Sign": "rash"}
        entities = [
            Entity(label, [Mention(text.index(words), text.index(words) + len(words))])
            for label, words in spans.items()
        ]
        return Record(text, None, entities, [Relation(1, 2, "causes")])

    result = init([record(number) for number in range(20)])
    assert "A span group is needed" in result.said
    doc = train(result.path, 80)("Case 99 : low iron diet caused rash")
    assert {span.text for span in doc.spans["mentions"]} == {"low iron diet", "iron", "rash"}
    assert [(r.head.text, r.tail.text) for r in doc._.relations] == [("iron", "rash")]


def test_ids_are_learned_by_a_linker(init, train, demo):
    for each in demo:
        for entity, mention in each.mentions():
            entity.id = each.text[mention.start : mention.end].lower()
    result = init(demo[:40])
    nlp, known = (
        train(result.path, 1),
        next(read_records(result.config["paths"]["train"])).entities[0],
    )
    doc = nlp.make_doc(known.id)
    doc.ents = [doc.char_span(0, len(known.id), known.label)]
    assert nlp.get_pipe("concept_linker")(doc).ents[0].kb_id_ == known.id


def test_given_entities_may_overlap_and_need_no_recogniser(init, train, demo):
    nlp = train(init(nested(demo[:40]), "--given-entities", "--lang", "de").path, 1)
    assert (nlp.lang, nlp.pipe_names) == ("de", ["relation_extractor"])


def test_partial_entities_are_given_unless_asked_for(init, demo):
    partial = [replace(each, partial=("entities",)) for each in demo[:40]]
    assert init(partial).config["nlp"]["pipeline"] == ["relation_extractor"]
    assert "ner" in init(partial, "--find-entities", "--overwrite").config["nlp"]["pipeline"]


def test_debug_reads_the_config(init, demo, spacy_cli):
    result = init(demo[:100], "--max-sentences", 0)
    assert extractor(result)["proposer"]["max_sentences"] == 0
    output = spacy_cli("relext", "debug", result.config["paths"]["train"], "--config", result.path)
    assert "further apart than max_sentences" in output.output
    assert spacy_cli("debug", "config", result.path).exit_code == 0


def test_nothing_is_replaced_unasked(init, demo):
    config = init(demo[:40]).path
    config.write_text("edited")
    config.with_name("notes.txt").write_text("mine")
    assert "--overwrite" in init(demo[:40]).output
    assert init(demo[:40], "--overwrite", "--symmetric", "binds").exit_code == 1
    assert config.read_text() == "edited"
    assert init(demo[:40], "--overwrite").exit_code == 0
    assert config.with_name("notes.txt").read_text() == "mine"


def test_a_path_that_no_config_can_hold_is_refused(init, demo):
    assert "cannot hold" in init(demo[:40], output="${model}").output


def test_an_input_is_never_replaced(init, demo, spacy_cli):
    folder = init(demo[:40]).path.parent
    result = spacy_cli("relext", "init", folder / "train.spacy", "-o", folder, "--overwrite")
    assert "would replace the input" in result.output


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--symmetric", "binds"], "labels are causes, treats"),
        (["--labels", "binds"], "labels are causes, treats"),
        (["--dev-share", "15"], "between 0 and 1"),
        (["--dev-share", "0"], "between 0 and 1"),
        (["--dev", "missing.jsonl"], "missing.jsonl"),
        (["--lang", "klingon"], "no tokenizer"),
        (["--base", "missing"], "neither an installed pipeline nor a folder"),
        (["--base", "a", "--encoder", "b"], "cannot be used together"),
        (["--optimize", "accuracy", "--vectors", "none"], "cannot be used together"),
        (["--type-map", "A=B"], "--entities-from"),
        (["--entities-from", "a", "--type-map", "A"], "THEIRS=YOURS"),
    ],
)
def test_bad_options_are_explained_and_write_nothing(init, demo, options, message):
    result = init(demo[:40], *options)
    assert (result.exit_code, result.path.parent.exists()) == (1, False)
    assert message in result.output


@pytest.mark.parametrize(
    ("change", "message"),
    [({"relations": None}, "relation annotation"), ({"relations": []}, "no relation holds")],
)
def test_data_without_relations_is_refused(init, demo, change, message):
    assert message in init([replace(each, **change) for each in demo[:40]]).output


@pytest.mark.parametrize(
    ("sample", "chosen"),
    [
        ("pubtator/cdr_sample.txt", "Relations: between entities"),
        ("prodigy/rel_component_annotations.jsonl", "pairs in one sentence"),
        ("brat/brat_tutorial_news", "Relations: between mentions"),
        ("scierc/scierc_dev10.json", "overlap a longer one"),
    ],
)
def test_real_exports_train(spacy_cli, train, shared, tmp_path, sample, chosen):
    path = shared / "samples" / sample
    result = spacy_cli("relext", "init", path, "--output", tmp_path, "--vectors", "none")
    assert chosen in " ".join(result.output.split())
    assert train(tmp_path / "config.cfg", 1).get_pipe("relation_extractor").labels
