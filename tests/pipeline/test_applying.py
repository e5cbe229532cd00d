"""A trained extractor on new documents."""

import json
import pickle
import random
import warnings
from dataclasses import replace

import pytest
import spacy
import srsly
from spacy.tokens import Doc, DocBin, Span

from spacy_relext import (
    Entity,
    Mention,
    Record,
    RelextError,
    get_entities,
    input_doc,
    set_entities,
    to_record,
)

CAUSED = "[Lithium|Chemical] caused a [coarse tremor|Disease]."
THRESHOLD = "components.relation_extractor.threshold"


def with_ents(nlp, text, *spans):
    doc = nlp.make_doc(text)
    doc.ents = [Span(doc, *span) for span in spans]
    return doc


def pairs(doc):
    return sorted({(r.head.text, r.tail.text) for r in doc._.relations})


def test_a_relation_as_users_see_it(small):
    doc = with_ents(small, "Lithium caused tremor.", (0, 1, "Chemical"), (2, 3, "Disease"))
    [relation] = small(doc)._.relations
    assert (relation.label, relation.head.label, relation.head.id) == ("causes", "Chemical", None)
    assert 0.5 <= relation.score <= 1
    assert (relation.evidence.head.text, relation.evidence.tail.text) == ("Lithium", "tremor")
    assert relation.evidence.bridge.text in ("caused", ".")
    assert not Doc.has_extension("rel")


@pytest.mark.parametrize("texts", [[], [""], [" ", "\n\n"], ["", "No entities here."]])
def test_texts_without_pairs_give_nothing(eager, texts):
    assert [doc._.relations for doc in eager.pipe(texts)] == [[] for _ in texts]
    assert [eager(text)._.relations for text in texts] == [[] for _ in texts]


def test_a_pair_with_no_other_token_has_no_bridge(kit, eager):
    doc = kit.run(eager, kit.record("[Lithium|Chemical] [tremor|Disease]"))
    assert [relation.evidence.bridge for relation in doc._.relations] == [None, None]


def test_space_around_a_mention_changes_no_score(kit, eager):
    tight = kit.run(eager, kit.record("[Lithium|Chemical] caused [tremor|Disease] today."))
    loose = kit.run(eager, kit.record("[Lithium |Chemical]caused[ tremor|Disease] today."))
    assert list(kit.scores(loose).values()) == list(kit.scores(tight).values())


class TestTheSameRelations:
    @pytest.fixture
    def records(self, kit, demo_dev):
        both = [Entity(label, [Mention(0, 7)]) for label in ("Chemical", "Disease")]
        long = kit.record("It rained. " * 400 + CAUSED)
        return [*demo_dev[:12], Record("Alcohol", entities=both), kit.record(""), long]

    @pytest.mark.parametrize(
        "network",
        [
            {},
            {"order": 3, "latent_types": 2},
            {"encoder": None, "pool_mentions": False},
            {"encoder": {"@architectures": "spacy-relext.BRANEncoder.v1", "width": 32}},
        ],
        ids=["default", "composed", "by-token", "bran"],
    )
    def test_alone_and_in_any_batch(self, kit, demo_train, records, network):
        settings = {"proposer": {"@misc": "spacy-relext.WindowProposer.v1", "window": 100}}
        nlp = kit.train(demo_train[:40], steps=4, threshold=0.0, network=network, **settings)
        alone = {id(record): kit.scores(kit.run(nlp, record)) for record in records}
        for size in (2, 100):
            random.Random(size).shuffle(records)
            docs = [input_doc(nlp, record, given_entities=True) for record in records]
            for record, doc in zip(records, nlp.pipe(docs, batch_size=size), strict=True):
                assert kit.scores(doc) == pytest.approx(alone[id(record)], abs=2e-5)

    def test_alone_and_in_a_batch_from_raw_text(self, kit, trained_path, demo_dev):
        nlp = spacy.load(trained_path, config={THRESHOLD: 0.0})
        texts = [record.text for record in demo_dev]
        texts += ["", " ".join(texts[:10])]
        for text, doc in zip(texts, nlp.pipe(texts), strict=True):
            assert kit.scores(doc) == pytest.approx(kit.scores(nlp(text)), abs=2e-5)

    @pytest.mark.parametrize("seed", range(10))
    def test_in_small_batches_padded_in_every_way(self, kit, eager, seed):
        chance = random.Random(seed)
        words = ["[zinc|Chemical|1]", "[rash|Disease|2]", "[tin|Chemical]", "[pain|Disease]", "."]
        records = []
        for _ in range(12):
            own = chance.sample(words, chance.randint(2, 5))
            records.append(kit.record(" ".join(chance.choices(own, k=chance.randint(2, 12)))))
        docs = [input_doc(eager, record, given_entities=True) for record in records]
        for record, doc in zip(records, eager.pipe(docs, batch_size=3), strict=True):
            assert kit.scores(doc) == pytest.approx(kit.scores(kit.run(eager, record)), abs=2e-5)

    def test_in_any_order_of_entities_and_mentions(self, kit):
        record = kit.record(
            "[p53|Gene] binds [Rb|Gene|1], [E2F|Gene] and [Rb|Gene|1].", (0, "b", 1), (2, "a", 0)
        )
        # Two entities without ids that start with the same, composite mention.
        record.entities[0].mentions.append(Mention(21, 23))
        record.entities.append(Entity("Gene", [Mention(0, 3), Mention(14, 17)]))
        nlp = kit.train([record], steps=2, threshold=0.0, symmetric=["b"])
        turned = [replace(e, mentions=e.mentions[::-1]) for e in record.entities[::-1]]
        forward = kit.run(nlp, record)._.relations
        backward = kit.run(nlp, Record(record.text, entities=turned))._.relations

        def describe(r):
            return sorted(r.head.offsets), r.label, sorted(r.tail.offsets), r.score

        assert list(map(describe, forward)) == list(map(describe, backward))

    def test_whatever_sentence_breaks_a_parser_set(self, kit, eager):
        record = kit.record(CAUSED)
        doc = input_doc(eager, record, given_entities=True)
        doc[2].is_sent_start = True
        assert kit.scores(eager(doc)) == kit.scores(kit.run(eager, record))

    def test_after_disk_bytes_and_pickling(self, trained_path, demo_dev, tmp_path):
        nlp = spacy.load(trained_path)
        nlp.to_disk(tmp_path)
        copies = [
            spacy.load(tmp_path),
            spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes()),
            pickle.loads(pickle.dumps(nlp)),
        ]
        texts = [record.text for record in demo_dev[:20]]
        expected = [to_record(doc) for doc in nlp.pipe(texts)]
        assert any(record.relations for record in expected)
        for copy in copies:
            assert [to_record(doc) for doc in copy.pipe(texts)] == expected

    def test_inside_a_memory_zone(self, kit, eager):
        record = kit.record("[Zzyzxol|Chemical] quuxed [florbitis|Disease].")
        found = []
        for _ in range(2):
            with eager.memory_zone():
                found.append(to_record(kit.run(eager, record)))
        assert found[0] == found[1] == to_record(kit.run(eager, record))


@pytest.mark.parametrize("way", ["bytes", "json", "pickle", "docbin", "copy"])
def test_relations_survive_saving_the_doc(kit, eager, way):
    doc, vocab = kit.run(eager, kit.record(CAUSED)), spacy.blank("en").vocab
    if way == "bytes":
        copy = Doc(vocab).from_bytes(doc.to_bytes())
    elif way == "json":
        text = json.dumps(doc.to_json(underscore=["relext"]))
        copy = Doc(vocab).from_json(json.loads(text))
    elif way == "docbin":
        saved = DocBin(docs=[doc], store_user_data=True).to_bytes()
        [copy] = DocBin(store_user_data=True).from_bytes(saved).get_docs(vocab)
    else:
        copy = pickle.loads(pickle.dumps(doc)) if way == "pickle" else doc.copy()
    assert to_record(copy) == to_record(doc)
    assert pairs(copy) == [("Lithium", "coarse tremor")]


def test_relations_follow_merged_and_split_tokens(kit, eager):
    doc = kit.run(eager, kit.record(CAUSED))
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[1:3])
        retokenizer.merge(doc[3:5])
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[0], ["Lith", "ium"], heads=[(doc[0], 1), doc[1]])
    evidence = doc._.relations[0].evidence
    assert pairs(doc) == [("Lithium", "coarse tremor")]
    assert [len(evidence.head), len(evidence.tail)] == [2, 1]
    assert evidence.bridge.text in ("caused a", ".")


def test_no_stale_relation_remains_after_the_entities_change(eager):
    text = "Lithium caused tremor and rash."
    doc = eager(with_ents(eager, text, (0, 1, "Chemical"), (2, 3, "Disease")))
    doc.ents = [doc.ents[0], Span(doc, 4, 5, "Disease")]
    assert pairs(eager(doc)) == [("Lithium", "rash")]
    set_entities(doc, [(0, 7, "Chemical"), (15, 21, "Disease")])
    assert doc._.relations == []
    assert pairs(eager(doc)) == [("Lithium", "tremor")]
    assert pairs(eager(set_entities(doc, []))) == []


def test_given_entities_keep_their_ids_grouping_and_order(trained_path):
    nlp = spacy.load(trained_path)
    entities = [
        Entity("Disease", [Mention(26, 30), Mention(15, 21)], "mine:2"),
        Entity("Chemical", [Mention(0, 4)], meta={"source": "me"}),
        Entity("Disease", [], "mine:3"),
    ]
    doc = nlp(set_entities(nlp.make_doc("Lithium caused tremor and rash, not asthma."), entities))
    assert to_record(doc).entities == entities
    assert [span.text for span in doc.ents] == ["Lithium", "tremor", "rash"]


def test_mentions_are_grouped_as_the_training_data_was(kit):
    text = "Lithium caused tremor. So lithium ended."
    spans = (0, 1, "Chemical"), (2, 3, "Disease"), (5, 6, "Chemical")
    for kb_id, counts in [("|1", [2, 1]), ("", [1, 1, 1])]:
        marked = f"[Zinc|Chemical{kb_id}] or [Zn|Chemical{kb_id}] gave [rash|Disease]"
        record = kit.record(marked, (0, "causes", len(counts) - 1))
        nlp = kit.train([record], steps=0)
        assert [len(e.mentions) for e in get_entities(nlp(with_ents(nlp, text, *spans)))] == counts


def test_overlapping_mentions_from_a_span_group(small_path):
    overrides = {THRESHOLD: 0.0, "components.relation_extractor.spans_key": "ruler"}
    nlp = spacy.load(small_path, config=overrides)
    with pytest.raises(RelextError, match=r"doc.spans\['ruler'\]"):
        nlp("Lithium caused renal failure.")
    names = {"Lithium": "Chemical", "renal failure": "Disease", "failure": "Disease"}
    ruler = nlp.add_pipe("span_ruler", first=True)
    ruler.add_patterns([{"label": label, "pattern": name} for name, label in names.items()])
    expected = [("Lithium", "failure"), ("Lithium", "renal failure")]
    assert pairs(nlp("Lithium caused renal failure.")) == expected


def test_unknown_types_give_one_warning(kit, small):
    record = kit.record("[Lithium|DRUG] caused [tremor|SIGN].")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert [kit.found(small, record) for _ in range(3)] == [[], [], []]
    [warning] = caught
    assert "type DRUG, SIGN: it expects Chemical, Disease" in str(warning.message)


class TestThreshold:
    @pytest.mark.parametrize(
        ("threshold", "labels"),
        [
            (0, ["causes", "treats"]),
            (0.5, ["causes"]),
            ([["causes", 1], ["treats", 0.0]], ["treats"]),
        ],
    )
    def test_it_is_set_at_load_and_saved(self, kit, small_path, tmp_path, threshold, labels):
        spacy.load(small_path, config={THRESHOLD: threshold}).to_disk(tmp_path)
        record = kit.record("[Lithium|Chemical] caused [tremor|Disease].")
        assert [label for _, label, _ in kit.found(spacy.load(tmp_path), record)] == labels

    @pytest.mark.parametrize("threshold", [50, -0.1, [["CID", 0.5]]])
    def test_a_wrong_one_is_refused(self, small_path, threshold):
        with pytest.raises(RelextError, match="from 0 to 1"):
            spacy.load(small_path, config={THRESHOLD: threshold})("Some text")

    def test_a_map_whose_keys_a_saved_config_would_garble_is_refused(self, kit):
        extractor = kit.pipeline(threshold={"Cause-Effect": 0.2}).get_pipe("relation_extractor")
        assert extractor.threshold == {"Cause-Effect": 0.2}
        with pytest.raises(RelextError, match=r'as pairs: \[\["chem:marker", 0.2\]\]'):
            kit.pipeline(threshold={"chem:marker": 0.2})


def test_a_pipeline_from_a_later_release_names_that_release(small, tmp_path):
    small.to_disk(tmp_path)
    path = tmp_path / "relation_extractor/cfg"
    srsly.write_json(path, srsly.read_json(path) | {"version": 2, "release": "3.1.4"})
    with pytest.raises(RelextError, match=r"spacy-relext 3\.1\.4"):
        spacy.load(tmp_path)


def test_loading_never_unpickles(trained_path, monkeypatch):
    for name in ("pickle.load", "pickle.loads", "pickle.Unpickler", "torch.load"):
        monkeypatch.setattr(name, None)
    assert spacy.load(trained_path)("Ibuprofen caused a rash.")._.relations


def test_an_untrained_pipeline_can_be_saved_and_then_trained(kit, tmp_path):
    kit.pipeline().to_disk(tmp_path)
    record = kit.record(CAUSED, (0, "causes", 1))
    nlp = kit.train([record], nlp=spacy.load(tmp_path), steps=15)
    assert kit.found(nlp, record) == [(0, "causes", 1)]
