import pickle

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

CONFIG = {"nlp": {"tokenizer": {"@tokenizers": "spacy-relext.Tokenizer.v1"}}}


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("en", config=CONFIG)


@pytest.mark.parametrize(
    "tokens",
    [
        "( AZT ) - induced",
        "P450 - mediated",
        "thallium - 201",
        "[ 3H ] nicotine",
        "saline + DMSO",
        "cocaine -",
        "C .",
        "U.S.",
        "do n't",
        "0.05",
    ],
)
def test_breaks(nlp, tokens):
    assert [token.text for token in nlp(tokens.replace(" ", ""))] == tokens.split()


@given(st.lists(st.sampled_from([*"aB1é  -+/()[].\n\t\u00ad\u0301ﬁ…", "<i>", "&gt;", "=" * 30])))
def test_the_text_is_kept(nlp, pieces):
    text = "".join(pieces)
    assert nlp(text).text == text


@pytest.mark.parametrize("run", ["_", "=", "*", "(", "(*", "-=", ")'", "'s"])
def test_a_long_run_of_punctuation_is_one_token(nlp, run):
    """spaCy would peel it off one character at a time, searching all the rest for each."""
    assert [len(token) for token in nlp(f"a {run * 100_000} b")] == [1, 100_000 * len(run), 1]


def test_the_rules_survive_saving_and_pickling(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    for copy in (spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        assert len(copy("thallium\u2010201")) == 3


def test_other_languages_keep_their_rules():
    assert [t.text for t in spacy.blank("de", config=CONFIG)("z.B. Na+")] == ["z.B.", "Na", "+"]
