import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_relext.text.abbreviations import defined_abbreviations


def defined(marked):
    """Mentions stand in braces."""
    text, mentions = "", []
    for index, part in enumerate(re.split("[{}]", marked)):
        if index % 2:
            mentions.append((len(text), len(text) + len(part)))
        text += part
    found = defined_abbreviations(text, mentions)
    assert found == defined_abbreviations(text, mentions[::-1])
    return found


@pytest.mark.parametrize(
    "marked",
    [
        "{acute kidney injury} (AKI)",
        "{acute kidney injury} ({AKI}; n = 12)",
        "{acute kidney injury}[AKI]",
        "{acute kidney injury}\n( AKI )",
        "{AKI} ({acute kidney injury})",
        "{acute kidney injury} (AKI), {adult kidney illness} (AKI)",
    ],
)
def test_definitions(marked):
    assert defined(marked) == {"AKI": "acute kidney injury"}


def test_a_mention_may_abbreviate_loosely():
    assert defined("{cisplatin} ({CDDP})") == {"CDDP": "cisplatin"}
    assert defined("{cisplatin} (CDDP)") == {}


@pytest.mark.parametrize(
    "marked",
    [
        "{seizure}(s)",
        "{GABA}(A)",
        "{nausea} (n = 12)",
        "{lithium} (300 mg)",
        "{hypotension} ({tension})",
        "{tremor} ({AKI})",
        "{acute kidney injury} or AKI",
        "AKI ({acute kidney injury})",
    ],
)
def test_other_brackets(marked):
    assert defined(marked) == {}


@given(st.text("AKİß ki()[];\n", max_size=30), st.lists(st.integers(0, 30), max_size=6))
def test_a_short_form_is_shorter_and_in_the_text(text, cuts):
    mentions = [(start, end) for start in cuts for end in cuts if start < end <= len(text)]
    for short, long in defined_abbreviations(text, mentions).items():
        assert len(short) < len(long)
        assert short in text
        assert long in [text[start:end] for start, end in mentions]
