"""A pipeline trained from `init`, and configs that build on one: --entities-from and --base."""

from dataclasses import replace

import pytest
import spacy

from spacy_relext import evaluate, read_records
from spacy_relext.starter import schedule


@pytest.fixture(scope="module")
def base(spacy_cli, root, train, tmp_path_factory):
    folder = tmp_path_factory.mktemp("base") / "my $model, 100% é"
    spacy_cli("relext", "init", root / "assets/demo/train.jsonl", "-o", folder, "--vectors", "none")
    train(folder / "config.cfg", 60)
    return folder / "trained/model-last"


@pytest.fixture
def ruler(demo, tmp_path):
    def save(factory, types):
        nlp = spacy.blank("en")
        names = {(types[e.label], r.text[m.start : m.end]) for r in demo for e, m in r.mentions()}
        nlp.add_pipe(factory).add_patterns([{"label": t, "pattern": n} for t, n in sorted(names)])
        nlp.to_disk(tmp_path / "ruler")
        return tmp_path / "ruler"

    return save


def weights(nlp, name):
    return nlp.get_pipe(name).model.to_bytes()


def test_two_commands_train_entities_and_relations(base, root):
    nlp = spacy.load(base)
    assert evaluate(nlp, read_records(root / "assets/demo/dev.jsonl")).by_mention.micro.f > 0.4
    assert set(nlp.get_pipe("relation_extractor").cfg["calibrations"]) == {"given", "predicted"}


@pytest.mark.parametrize("factory", ["entity_ruler", "span_ruler"])
def test_entities_from_rules_with_other_type_names(init, train, demo, ruler, factory):
    source = ruler(factory, {"Chemical": "DRUG", "Disease": "DISEASE"})
    assert "--type-map" in init(demo[:80], "--entities-from", source).output
    result = init(demo[:80], "--entities-from", source, "--type-map", "DRUG=Chemical")
    assert "DISEASE as Disease, DRUG as Chemical" in result.said
    nlp = train(result.path, 40)
    assert evaluate(nlp, demo[:80]).by_mention.micro.f > 0.5
    found = [r for doc in nlp.pipe(each.text for each in demo[:20]) for r in doc._.relations]
    assert {(r.head.label, r.tail.label) for r in found} == {("DRUG", "DISEASE")}


def test_entities_from_a_trained_pipeline_stay_the_same(init, train, demo, base):
    before, after = spacy.load(base), train(init(demo[:40], "--entities-from", base).path, 5)
    assert [weights(before, n) == weights(after, n) for n in after.pipe_names] == [
        True,
        True,
        False,
    ]
    assert evaluate(after, demo[:40]).to_json()["entities"]["by_span"]["micro"]["f"] > 0.5


def test_fine_tuning_starts_from_what_the_base_knows(init, train, demo, base):
    tuned = train(init(demo[:40], "--base", base).path, 1)
    before, after = (
        evaluate(nlp, demo[100:200]).by_mention.micro.f for nlp in (spacy.load(base), tuned)
    )
    assert after > 0.8 * before > 0.3


def test_fine_tuning_learns_new_labels_and_types(init, train, demo, base):
    for record in demo:
        for relation in record.relations:
            if relation.label == "treats":
                relation.label, record.entities[relation.head].label = "eases", "Remedy"
    result = init(demo[:120], "--base", base, "--symmetric", "eases")
    assert "New labels: eases. New entity types: Remedy. The data has no treats" in result.said
    nlp = train(result.path, 60)
    extractor = nlp.get_pipe("relation_extractor")
    assert (extractor.labels, extractor.symmetric_labels) == (
        ("causes", "treats", "eases"),
        ("eases",),
    )
    assert evaluate(nlp, demo[:100]).by_mention.per_label["eases"].f > 0.3


def test_fine_tuning_with_given_entities_leaves_the_recogniser_alone(init, train, demo, base):
    before = spacy.load(base)
    after = train(init(demo[:40], "--base", base, "--given-entities").path, 20)
    assert weights(before, "relation_extractor") != weights(after, "relation_extractor")
    for record in demo[:40]:
        old, new = ([(e.text, e.label_) for e in nlp(record.text).ents] for nlp in (before, after))
        assert old == new


def test_a_base_needs_an_extractor(init, demo, ruler):
    source = ruler("entity_ruler", {"Chemical": "Chemical", "Disease": "Disease"})
    assert "pass it as --entities-from" in init(demo[:40], "--base", source).output


def test_a_teacher_labels_texts_for_a_new_pipeline(
    spacy_cli, base, demo, root, tmp_path, monkeypatch
):
    monkeypatch.setattr(schedule, "_STATIC_SECONDS", 5)
    (tmp_path / "texts.txt").write_text("\n".join(record.text for record in demo))
    options = ["--from", "lines", "--vectors", "none", "-o", tmp_path / "student"]
    result = spacy_cli("relext", "teach", base, tmp_path / "texts.txt", *options)
    assert result.exit_code == 0, result.output
    student = spacy.load(tmp_path / "student")
    assert evaluate(student, read_records(root / "assets/demo/dev.jsonl")).by_mention.micro.f > 0.4
    assert sorted(path.name for path in tmp_path.iterdir()) == ["student", "texts.txt"]


def test_corrections_leave_the_recogniser_and_the_thresholds_alone(init, train, demo, base):
    reviewed = [replace(record, partial=("entities", "relations")) for record in demo[:40]]
    result = init(reviewed, "--base", base)
    assert "found by the base's ner, unchanged" in result.said
    before, after = (
        nlp.get_pipe("relation_extractor") for nlp in (spacy.load(base), train(result.path, 2))
    )
    assert after.thresholds() == before.thresholds()
