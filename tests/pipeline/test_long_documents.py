import random
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_relext import Entity, Mention, Record, RelextError, input_doc
from spacy_relext.relations.candidates import MAX_WINDOW_MENTIONS, WindowProposer
from spacy_relext.relations.token_layout import MAX_MENTIONS, lay_out

CAUSED = "[Lithium|Chemical] caused [tremor|Disease]. "
FILLER = "It rained that day. "  # Five tokens.
ENCODERS = {
    "bran": {"@architectures": "spacy-relext.BRANEncoder.v1", "width": 32, "window": 16},
    "blstm": {"@architectures": "spacy-relext.BLSTMEncoder.v1", "width": 32, "window": 16},
    "cnn": {
        "@architectures": "spacy.MaxoutWindowEncoder.v2",
        "width": 32,
        "depth": 1,
        "window_size": 1,
        "maxout_pieces": 2,
    },
}


def windows_of(nlp, record, **settings):
    scheme = nlp.get_pipe("relation_extractor").scheme
    layout = lay_out(nlp.make_doc(record.text), record.entities, scheme.type_numbers)
    return WindowProposer(**settings)(layout, scheme)


def test_a_pair_at_the_end_of_10000_tokens(kit, eager):
    doc = kit.run(eager, kit.record(FILLER * 2000 + CAUSED))
    assert len(doc) > 10_000
    assert [r.evidence.tail.start for r in doc._.relations] == [10_002, 10_002]
    assert all(r.evidence.bridge.i > 9000 for r in doc._.relations)


@pytest.mark.parametrize("encoder", ENCODERS.values(), ids=ENCODERS)
def test_pairs_across_and_beyond_an_encoder_window_are_trained_on(kit, encoder):
    def record(sentences, verb, *relations):
        marked = f"[Lithium|Chemical] {verb} [tremor|Disease]."
        return kit.record(FILLER * sentences + marked, *relations)

    # The encoder's pieces end after 14 and 28 tokens, the second inside the first pair.
    related = [record(n, "then also caused", (0, "causes", 1)) for n in (5, 20)]
    records = [*related, *(record(n, "then also ignored") for n in (5, 20))]
    nlp = kit.pipeline(proposer={"@misc": "spacy-relext.WindowProposer.v1", "window": 16})
    config = nlp.get_pipe_config("relation_extractor")
    embed = config["model"]["tok2vec"]
    tok2vec = {"@architectures": "spacy.Tok2Vec.v2", "embed": embed, "encode": encoder}
    config = {"model": config["model"] | {"tok2vec": tok2vec}, "proposer": config["proposer"]}
    nlp.replace_pipe("relation_extractor", "relext", config=config)
    kit.train(records, nlp=nlp, steps=30)
    assert [len(kit.found(nlp, record)) for record in records] == [1, 1, 0, 0]


@pytest.mark.parametrize("blank_line", ["\n\n", "\r\n\r\n", " \n \n", "\n"])
@pytest.mark.parametrize("count", [2, 15])
def test_joined_paragraphs_get_the_scores_that_they_get_apart(kit, eager, blank_line, count):
    paragraphs = [(FILLER * n + CAUSED + FILLER * 10).strip() + blank_line for n in range(count)]
    apart = [kit.scores(kit.run(eager, kit.record(text))).values() for text in paragraphs]
    joined = kit.scores(kit.run(eager, kit.record("".join(paragraphs)))).values()
    assert list(joined) == pytest.approx([score for part in apart for score in part], abs=2e-5)


@pytest.mark.parametrize("joint", ["\n", "\n\n"])
def test_the_lines_of_a_note_are_read_together(kit, eager, joint):
    note = f"Medications: [lithium|Chemical]{joint}Adverse reaction: [tremor|Disease]"
    assert kit.found(eager, kit.record(joint.join([FILLER * 20, note, FILLER * 20])))


@pytest.mark.parametrize("joint", ["\n", "\n\n"])
def test_paragraphs_are_read_together_if_the_training_relations_cross_them(kit, eager, joint):
    record = kit.record(
        FILLER * 20 + f"[Lithium|Chemical] began.{joint}Then [tremor|Disease]. " + FILLER * 20,
        (0, "causes", 1),
    )
    assert not kit.found(eager, record)
    assert kit.found(kit.train([record], steps=0, threshold=0.0), record) == [(0, "causes", 1)]


def test_overlapping_windows_give_each_relation_once(kit, eager):
    marked = "[Lithium|Chemical|1] caused [tremor|Disease|2]. " + FILLER * 20
    assert kit.found(eager, kit.record(marked * 30)) == [(0, "causes", 1), (0, "treats", 1)]


@given(seed=st.integers(0, 1000), window=st.integers(16, 80))
def test_every_pair_within_a_quarter_of_a_window_is_proposed(kit, eager, seed, window):
    words = ["[a|Chemical]", "[b|Disease]", "x", "x", "x", "x", "x", "x", "! X"]
    record = kit.record(" ".join(random.Random(seed).choices(words, k=200)))
    windows = windows_of(eager, record, window=window)
    proposed = {tuple(pair) for each in windows for pair in each.entity_pairs.tolist()}
    doc = input_doc(eager, record, given_entities=True)
    near = {
        (i, j)
        for i, head in enumerate(doc.ents)
        for j, tail in enumerate(doc.ents)
        if (head.label_, tail.label_) == ("Chemical", "Disease")
        and abs(head.start - tail.start) <= window * 3 // 16
    }
    assert near <= proposed
    assert all(each.end - each.start <= window for each in windows)


def test_crowded_windows_shrink_and_still_cover_neighbours(kit, eager):
    windows = windows_of(eager, kit.record("[a|Chemical] [b|Disease] " * 500), max_pairs=400)
    assert max(len(window.pairs) for window in windows) <= 400
    proposed = {tuple(pair) for window in windows for pair in window.entity_pairs.tolist()}
    assert proposed >= {(index, index + 1) for index in range(0, 1000, 2)}


@pytest.mark.parametrize(
    ("count", "message"),
    [(MAX_WINDOW_MENTIONS + 1, "too many mentions start"), (MAX_MENTIONS + 1, "limit is 100,000")],
)
def test_past_the_limits_comes_a_refusal(eager, count, message):
    record = Record("Lithium again", entities=[Entity("Chemical", [Mention(0, 7)])] * count)
    with pytest.raises(RelextError, match=message):
        windows_of(eager, record)


@pytest.mark.skipif(sys.platform != "linux", reason="ru_maxrss counts kilobytes on Linux")
def test_10000_mentions_with_1000_in_one_paragraph_fit_in_2_gb(trained_path):
    script = """if True:
        import re, resource, sys, spacy, spacy_relext
        nlp = spacy.load(sys.argv[1])
        nlp.get_pipe("relation_extractor").threshold = {"causes": 0.0, "treats": 1.0}
        sentence = "Ibuprofen caused a rash on that day. "
        text = sentence * 500 + (sentence * 6 + "\\n\\n") * 750
        starts = [match.start() for match in re.finditer("Ibuprofen", text)]
        entities = [(s, s + 9, "Chemical") for s in starts]
        entities += [(s + 19, s + 23, "Disease") for s in starts]
        doc = nlp(spacy_relext.set_entities(nlp.make_doc(text), entities))
        assert len(entities) == 10_000 and doc._.relations[-1].head.index > 4990
        print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    """
    peak = subprocess.check_output([sys.executable, "-c", script, trained_path], timeout=300)
    assert int(peak) < 2_000_000
