"""The same words give the same relations, in every kind of pipeline that `init` writes."""

import random
import textwrap
import unicodedata
from dataclasses import replace

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.cli.train import train
from thinc.api import fix_random_seed

from spacy_relext import Mention, Record, input_doc, to_record, write_records
from spacy_relext.starter import prepare_training
from spacy_relext.training.corpus import make_example

FORMS = {
    " ": ["  ", "\t", "\u00a0", "\u2009", " \u200b"],
    "-": ["\u2010", "\u2011", "\u2013", "\u2212"],
    "'": ["\u2019"],
    "é": [unicodedata.normalize("NFD", "é")],
    "e": ["e\u00ad", "<i>e</i>", "<sub>e</sub>"],
}
EXTRA = " Her doctor's view was that the drug-free café visits had helped."


def typeset(record, seed):
    """Give the record in another typography, with its offsets moved."""
    rng, text = random.Random(seed), record.text
    forms = [rng.choice(FORMS[c]) if c in FORMS and rng.random() < 0.4 else c for c in text]
    if seed % 2:
        wrapped = "\n".join(textwrap.wrap(text, 52, break_on_hyphens=False))
        forms = ["\r\n" if char == "\n" else char for char in wrapped]

    def moved(mention):
        start, end = (len("".join(forms[:place])) for place in (mention.start, mention.end))
        return Mention(start, end)

    entities = [replace(e, mentions=list(map(moved, e.mentions))) for e in record.entities]
    return replace(record, text="".join(forms), entities=entities)


def reading(nlp, record, given_entities):
    doc = nlp(input_doc(nlp, record, given_entities=given_entities))
    assert doc.text == record.text
    found = to_record(doc)
    entities = [(e.label, e.id, len(e.mentions)) for e in found.entities]
    return entities, {(r.head, r.label, r.tail): r.score for r in found.relations}


@pytest.fixture(scope="module")
def records(demo_train):
    def named(record, entity):
        return replace(entity, id=record.text[entity.mentions[0].start : entity.mentions[0].end])

    return [
        replace(each, text=each.text + EXTRA, entities=[named(each, e) for e in each.entities])
        for each in demo_train[:60]
    ]


@pytest.fixture(scope="module", params=["vectors", "encoder"])
def nlp(request, records, tiny_encoder, tmp_path_factory):
    """Trained on typeset text, with no dropout of words, so that a loss is repeatable."""
    folder = tmp_path_factory.mktemp(request.param)
    write_records((typeset(r, seed) for seed, r in enumerate(records)), folder / "data.jsonl")
    is_static = request.param == "vectors"
    options = {"vectors": "none"} if is_static else {"encoder": str(tiny_encoder)}
    overrides = {
        "training.max_steps": 60,
        "training.batcher.words": 200,
        "training.optimizer.pretrained_scale": 1.0,
        "training.optimizer.learn_rate.peak": 0.01,
        "components.relation_extractor.threshold": 0.0,
        f"components.tok2vec.model.{'word_dropout' if is_static else 'dropout'}": 0.0,
    }
    train(
        prepare_training(folder / "data.jsonl", folder, **options).config,
        folder,
        overrides=overrides,
    )
    return spacy.load(folder / "model-last")


def test_what_it_learned_from_typeset_text_holds_for_clean_text(nlp, records):
    entities, scores = reading(nlp, records[0], False)
    assert entities == [("Disease", "pneumonia", 1), ("Chemical", "vancomycin", 1)]
    assert scores


@settings(max_examples=20)
@given(seed=st.integers(0, 10_000), given_entities=st.booleans())
def test_in_prediction(nlp, records, seed, given_entities):
    record = records[seed % len(records)]
    entities, scores = reading(nlp, record, given_entities)
    other = reading(nlp, typeset(record, seed), given_entities)
    assert other == (entities, pytest.approx(scores, abs=1e-4))


@settings(max_examples=10)
@given(seed=st.integers(0, 10_000))
def test_in_training(nlp, records, seed):
    def losses(record):
        fix_random_seed(0)
        found = nlp.update([make_example(nlp, record)], sgd=False)
        return found["ner"], found["relation_extractor"]

    record = records[seed % len(records)]
    assert losses(typeset(record, seed)) == pytest.approx(losses(record), rel=1e-3, abs=1e-4)


def test_offsets_are_those_of_the_users_text(nlp, records):
    text = f"\ufeff  {records[0].text}".replace("vancomycin", "<b>vanco\u00admycin</b>")
    found = to_record(nlp(text))
    assert "vanco\u00admycin" in {text[m.start : m.end] for _, m in found.mentions()}


@pytest.mark.parametrize("text", [" ", "\n\n", "<i></i>", "\u200b"])
def test_a_text_of_typography_alone_is_empty(nlp, text):
    assert reading(nlp, Record(text), False) == ([], {})
