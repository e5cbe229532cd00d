"""What the component learns, and which training data it refuses."""

import logging
from dataclasses import replace

import pytest
import spacy
import torch
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example
from thinc.api import Adam

from spacy_relext import Entity, Mention, RelextError, gold_doc, set_relations
from spacy_relext.training.optimizer import make_adam

CAUSED = "[Lithium|Chemical] caused [tremor|Disease]."
UNRELATED = "[Lithium|Chemical] was given without [tremor|Disease]."
CAUSES = (0, "causes", 1)


@pytest.fixture
def lesson(kit):
    return [kit.record(CAUSED, CAUSES), kit.record(UNRELATED)]


def proposer(**settings):
    return {"@misc": "spacy-relext.WindowProposer.v1", **settings}


def moves_the_encoder(nlp, examples):
    encoder, optimizer = nlp.get_pipe("tok2vec").model, make_adam(weight_decay=0.0)
    before = encoder.to_bytes()
    # spaCy applies a shared encoder's gradient one step late, and `ner` starts with none to give.
    for _ in range(3):
        nlp.update(examples, sgd=optimizer)
    return encoder.to_bytes() != before


def test_the_default_component_learns_from_plain_spacy_docs():
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler")
    extractor = nlp.add_pipe("relation_extractor")
    examples = []
    for verb in ("founded", "ignored"):
        gold = nlp.make_doc(f"Ada {verb} Acme")
        gold.ents = [Span(gold, 0, 1, "PERSON"), Span(gold, 2, 3, "ORG")]
        set_relations(gold, [(gold.ents[0], "founder", gold.ents[1])] * (verb == "founded"))
        examples.append(Example(nlp.make_doc(gold.text), gold))
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(40):
        nlp.update(examples, sgd=optimizer)
    patterns = [{"label": "PERSON", "pattern": "Ada"}, {"label": "ORG", "pattern": "Acme"}]
    nlp.get_pipe("entity_ruler").add_patterns(patterns)

    [relation] = nlp("Ada founded Acme")._.relations
    assert (relation.head.text, relation.label, relation.tail.text) == ("Ada", "founder", "Acme")
    assert nlp("Ada ignored Acme")._.relations == []
    assert (extractor.labels, extractor.entity_types) == (("founder",), ("ORG", "PERSON"))


def test_it_generalises(kit, small, demo_dev):
    assert small.evaluate(kit.examples(small, demo_dev))["rel_micro_f"] > 0.6


@pytest.mark.parametrize("exclusive", [False, True])
@pytest.mark.parametrize("make_optimizer", [make_adam, Adam])
def test_direction_is_learned(kit, exclusive, make_optimizer):
    records = [
        kit.record("[p53|Gene] activates [MDM2|Gene].", (0, "activates", 1)),
        kit.record("[p53|Gene] is activated by [MDM2|Gene].", (1, "activates", 0)),
        kit.record("[p53|Gene] ignores [MDM2|Gene].", (0, "Other", 1)),
    ]
    nlp = kit.train(records, exclusive=exclusive, optimizer=make_optimizer(0.01), steps=40)
    found = [kit.found(nlp, record) for record in records]
    assert found == [[(0, "activates", 1)], [(1, "activates", 0)], []]


def test_several_labels_on_a_pair(kit, lesson):
    both = kit.record(
        "[Lithium|Chemical] eased, then caused [tremor|Disease].", CAUSES, (0, "t", 1)
    )
    nlp = kit.train([*lesson, both])
    assert nlp.get_pipe("relation_extractor").labels == ("causes", "t")
    assert kit.found(nlp, both) == [CAUSES, (0, "t", 1)]
    assert kit.found(nlp, lesson[0]) == [CAUSES]


def test_exclusive_labels_give_one_answer_a_pair(kit):
    record = kit.record("[p53|Gene] and [MDM2|Gene]", (0, "up", 1), (1, "down", 0))
    nlp = kit.train([record], exclusive=True, threshold=0.0, steps=3)
    assert len(kit.found(nlp, record)) == 1


@pytest.mark.parametrize("exclusive", [False, True])
def test_a_symmetric_pair_is_returned_and_scored_once(kit, exclusive):
    records = [
        kit.record("[p53|Gene] binds [MDM2|Gene].", (1, "binds", 0)),
        kit.record("[Zinc|Chemical] binds [MDM2|Gene].", (1, "binds", 0)),
        kit.record("[p53|Gene] binds [zinc|Chemical].", (1, "binds", 0), (0, "binds", 1)),
        kit.record("[p53|Gene] is activated by [MDM2|Gene].", (1, "activates", 0)),
    ]
    nlp = kit.train(records, symmetric=["binds"], exclusive=exclusive)
    relations = [kit.run(nlp, record)._.relations for record in records]
    assert [[r.symmetric for r in found] for found in relations] == [[True]] * 3 + [[False]]
    assert nlp.evaluate(kit.examples(nlp, records))["rel_micro_f"] == 1.0


def test_symmetry_is_taken_from_the_data(kit):
    record = kit.record("[p53|Gene] binds [MDM2|Gene].", (1, "binds", 0))
    record.relations[0].symmetric = True
    extractor = kit.train([record], steps=0).get_pipe("relation_extractor")
    assert extractor.symmetric_labels == ("binds",)


@pytest.mark.parametrize(("self_pairs", "recall"), [(False, 0.5), (True, 1.0)])
@pytest.mark.parametrize("exclusive", [False, True])
def test_self_pairs_are_missed_unless_allowed(kit, self_pairs, recall, exclusive):
    records = [
        kit.record("[p53|Gene] binds itself.", (0, "binds", 0)),
        kit.record("Then [Rb|Gene] met [MDM2|Gene].", (0, "binds", 1)),
    ]
    settings = {"proposer": proposer(self_pairs=self_pairs), "exclusive": exclusive}
    nlp = kit.train(records, steps=25, **settings)
    scores = nlp.evaluate(kit.examples(nlp, records))
    assert (scores["rel_micro_p"], scores["rel_micro_r"]) == (1.0, recall)


def test_a_label_joins_only_the_types_it_was_seen_with(kit, eager):
    record = kit.record("[Tremor|Disease] caused [pain|Disease] and [lithium|Chemical].")
    assert {(head, tail) for head, _, tail in kit.found(eager, record)} == {(2, 0), (2, 1)}


@pytest.mark.parametrize("exclusive", [False, True])
def test_partial_and_unannotated_records_teach_only_what_they_list(kit, lesson, exclusive):
    nlp = kit.train(lesson, steps=0, exclusive=exclusive)

    def loss(record):
        return nlp.update(kit.examples(nlp, [record]), sgd=False)["relation_extractor"]

    partial = {"partial": ("relations",)}
    assert loss(kit.record(CAUSED, relations=None)) == 0
    assert loss(kit.record(CAUSED, **partial)) == 0
    assert loss(kit.record(CAUSED)) > 0
    assert loss(kit.record(CAUSED, (1, None, 0), **partial)) > 0
    assert loss(kit.record(CAUSED, CAUSES, **partial)) > 0


def test_a_mention_inside_a_token_is_trained_on_and_keeps_its_offsets(kit):
    record = kit.record("[Lithium|Chemical]induced hyper[tremor|Disease]s", CAUSES)
    [relation] = kit.run(kit.train([record], steps=15), record)._.relations
    assert (relation.tail.text, relation.tail.offsets) == ("tremor", [(20, 26)])
    assert relation.tail.mentions[0].text == relation.evidence.tail.text == "hypertremors"


def test_nested_mentions_stay_distinct_arguments(kit):
    record = kit.record("[Lithium|Chemical] caused [renal|Disease] failure.", (0, "causes", 2))
    record.entities.append(Entity("Disease", [Mention(15, 28)]))
    assert kit.found(kit.train([record], steps=30), record) == [(0, "causes", 2)]


def test_the_same_seed_gives_the_same_scores(kit, demo_train):
    def scores(seed):
        nlp = kit.train(demo_train[:40], steps=4, seed=seed, threshold=0.0, listening=True)
        return kit.scores(kit.run(nlp, demo_train[0]))

    assert scores(0) == scores(0) != scores(1)


def test_a_batch_has_the_loss_and_gradient_of_its_documents(kit, small, demo_dev):
    extractor = small.get_pipe("relation_extractor")
    modules = [shim.module for node in extractor.model.walk() for shim in node.shims]
    modules[0].word_dropout = 0.0
    weights = [value for module in modules for value in module.parameters()]

    def learn(batches):
        losses = {}
        for batch in batches:
            extractor.update(batch, losses=losses)
        gradient = torch.cat([value.grad.flatten() for value in weights])
        for value in weights:
            value.grad = None
        return losses["relation_extractor"], gradient

    # The most mentions and the fewest pairs: its padding pairs find no padding mention.
    repeated = kit.record("[Zinc|Chemical|1] gave [rash|Disease|2]. " * 4, CAUSES)
    examples = kit.examples(small, [*demo_dev[::4], repeated])
    torch.testing.assert_close(learn([examples]), learn(zip(examples)), rtol=1e-3, atol=1e-3)


def test_rare_label_boost_weighs_a_true_label_by_its_rarity(kit):
    common, rare = kit.record(CAUSED, CAUSES), kit.record(UNRELATED, (0, "rare", 1))
    nlp = kit.train([common] * 9 + [rare], steps=0, rare_label_boost=0.5)
    extractor = nlp.get_pipe("relation_extractor")
    _, gradient = extractor.get_loss(kit.examples(nlp, [common, rare]), torch.zeros(1, 2, 2))
    assert gradient.tolist() == [[[-0.5, 0.5], [0.5, -1.5]]]


def test_dropout_reaches_the_torch_modules(kit, lesson):
    nlp = kit.train(lesson, steps=0)

    def loss(drop):
        torch.manual_seed(0)
        return nlp.update(kit.examples(nlp, lesson), drop=drop, sgd=False)["relation_extractor"]

    assert loss(0.0) == loss(0.0) != loss(0.5)


@pytest.mark.parametrize("make_optimizer", [make_adam, Adam])
def test_averaged_weights_are_used_and_then_put_back(kit, lesson, make_optimizer):
    optimizer = make_optimizer(0.01)
    nlp = kit.train(lesson, steps=5, optimizer=optimizer, threshold=0.0)
    latest = kit.scores(kit.run(nlp, lesson[0]))
    with nlp.use_params(optimizer.averages):
        assert kit.scores(kit.run(nlp, lesson[0])) != latest
    assert kit.scores(kit.run(nlp, lesson[0])) == latest


class TestSharedEncoder:
    def test_it_learns_entities_and_relations_together(self, kit, lesson):
        nlp = kit.train(lesson, listening=True, steps=30)
        assert nlp.get_pipe("tok2vec").listening_components == ["ner", "relation_extractor"]
        assert [len(nlp(record.text)._.relations) for record in lesson] == [1, 0]

    def test_the_relation_loss_alone_moves_it(self, kit, lesson):
        nlp = kit.pipeline(listening=True)
        nlp.remove_pipe("ner")
        kit.train(lesson, nlp=nlp, steps=0)
        assert moves_the_encoder(nlp, kit.examples(nlp, lesson))

    def test_a_batch_without_candidates_keeps_the_gradient_of_ner(self, kit, lesson):
        nlp = kit.train(lesson, listening=True, steps=0)
        batch = kit.examples(nlp, [kit.record("Only [tremor|Disease] here."), kit.record("")])
        assert moves_the_encoder(nlp, batch)
        assert nlp.update(batch)["relation_extractor"] == 0

    def test_a_batch_of_empty_texts(self, kit, lesson):
        nlp = kit.train(lesson, listening=True, steps=1)
        assert nlp.update(kit.examples(nlp, [kit.record("")]))["relation_extractor"] == 0

    def test_arguments_that_ner_misses_are_trained_on_and_count_against_recall(self, kit, lesson):
        nlp = kit.train(lesson, listening=True, steps=0, threshold=0.0)
        examples = kit.examples(nlp, lesson)
        assert nlp.update(examples, annotates=["tok2vec", "ner"])["relation_extractor"] > 0
        with nlp.select_pipes(disable="ner"):
            assert nlp.evaluate(examples)["rel_micro_r"] == 0.0

    def test_without_it_the_component_raises(self, kit, lesson):
        nlp = kit.train(lesson, listening=True, steps=0)
        nlp.disable_pipe("tok2vec")
        with pytest.raises(RelextError, match="has not run"):
            kit.run(nlp, lesson[0])


class TestScores:
    def test_no_gold_and_no_predictions(self, kit, small):
        scores = small.evaluate(kit.examples(small, [kit.record("Nothing.")]))
        assert [scores[f"rel_micro_{measure}"] for measure in "prf"] == [0.0, 0.0, 0.0]

    def test_an_unannotated_document_is_not_scored(self, kit, eager):
        gold = kit.record(CAUSED, CAUSES, (0, "treats", 1))
        examples = kit.examples(eager, [gold, replace(gold, relations=None)])
        assert eager.evaluate(examples)["rel_micro_p"] == 1.0

    def test_scoring_changes_nothing(self, kit, small, demo_dev):
        before = small.get_pipe("relation_extractor").to_bytes(exclude=["vocab"])
        small.evaluate(kit.examples(small, demo_dev[:10]))
        assert small.get_pipe("relation_extractor").to_bytes(exclude=["vocab"]) == before

    def test_filtered_pairs_are_reported_and_missed(self, kit, lesson, caplog):
        far = kit.record("[Lithium|Chemical] was begun. Later came [tremor|Disease].", CAUSES)
        records = [lesson[0], far]
        with caplog.at_level(logging.WARNING, "spacy"):
            nlp = kit.train(records, steps=0, threshold=0.0, proposer=proposer(max_sentences=0))
        assert "1 of 2 training relations are not candidates" in caplog.text
        assert nlp.evaluate(kit.examples(nlp, records))["rel_micro_r"] == 0.5


class TestRefusals:
    def test_relations_lost_by_a_default_docbin(self, kit, lesson):
        nlp = kit.pipeline()
        saved = DocBin(docs=[gold_doc(nlp, lesson[0])]).to_bytes()
        [doc] = DocBin().from_bytes(saved).get_docs(nlp.vocab)
        with pytest.raises(RelextError, match="store_user_data"):
            nlp.initialize(lambda: [Example(nlp.make_doc(doc.text), doc)])

    def test_no_relation_holds(self, kit):
        with pytest.raises(RelextError, match="no relation holds"):
            kit.train([kit.record(UNRELATED)])

    def test_no_relation_is_a_candidate(self, kit, lesson):
        lesson[0].entities[1].mentions.clear()
        with pytest.raises(RelextError, match="None of the 1 training relations is a candidate"):
            kit.train(lesson)

    def test_a_misspelt_symmetric_label(self, kit, lesson):
        with pytest.raises(RelextError, match=r"names cause, .* are causes"):
            kit.train(lesson, symmetric=["cause"])

    def test_documents_that_differ_in_text(self, kit, lesson):
        nlp = kit.pipeline()
        gold = gold_doc(nlp, lesson[0])
        spaced = Doc(nlp.vocab, [token.text for token in gold])
        with pytest.raises(RelextError, match="differ in text"):
            nlp.initialize(lambda: [Example(spaced, gold)])

    def test_running_or_updating_before_initialisation(self, kit, lesson):
        nlp = kit.pipeline()
        with pytest.raises(RelextError, match="untrained"):
            nlp("Some text")
        with pytest.raises(RelextError, match="no weights: train it"):
            nlp.update(kit.examples(nlp, lesson))


def test_saved_label_data_initialises_the_same_component(kit, lesson):
    first = kit.train(lesson, steps=0).get_pipe("relation_extractor")
    nlp = kit.pipeline()
    second = nlp.get_pipe("relation_extractor")
    second.initialize(lambda: kit.examples(nlp, lesson), labels=first.label_data)
    assert second.label_data == first.label_data


def test_a_loaded_pipeline_can_be_trained_further(kit, trained_path):
    nlp = spacy.load(trained_path)
    examples = kit.examples(nlp, [kit.record("[Lithium|Chemical] met [tremor|Disease].", CAUSES)])
    optimizer = nlp.resume_training()
    losses = [nlp.update(examples, sgd=optimizer)["relation_extractor"] for _ in range(10)]
    assert losses[-1] < losses[0] / 2
