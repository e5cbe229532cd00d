import textwrap

import pytest

from spacy_relext.text.sentences import find_breaks, sentence_starts
from spacy_relext.text.typography import plain_text

PROSE = "The patient was given lithium in May and seemed well for a week. " * 4 + "Then it ended."
OTHER = PROSE.replace("The patient", "Her brother")
TITLE = "A case of tremor after lithium. " * 2
LINES = [f"On day {day} the dose of lithium was raised once more." for day in range(12)]


def paragraphs(text):
    return [text[start : start + 3] for start in find_breaks(plain_text(text)).paragraphs]


@pytest.mark.parametrize("joint", ["\n", "\r\n", "\n\n", " \r\n \r\n", "\u2029", "\n  "])
@pytest.mark.parametrize("width", [52, 80, 1000])
def test_paragraphs_are_found_however_they_are_marked_and_wrapped(joint, width):
    parts = [textwrap.fill(part, width) for part in (PROSE, OTHER, PROSE)]
    assert paragraphs(joint.join(parts)) == ["The", "Her", "The"]


@pytest.mark.parametrize("joint", ["\n", "\n\n"])
@pytest.mark.parametrize(
    "parts",
    [
        [TITLE, PROSE],
        LINES,
        [f"- {line[:-1]}" for line in LINES],
        [f"BACKGROUND: {PROSE}", f"METHODS AND RESULTS: {OTHER}", f"Conclusions: {PROSE}"],
        ["Medications: lithium", "Adverse reaction: tremor"] * 12,
    ],
    ids=["title", "a sentence a line", "list", "structured abstract", "fields"],
)
def test_what_belongs_together_is_one_paragraph(parts, joint):
    assert len(paragraphs(joint.join(parts))) == 1


def test_a_heading_goes_with_what_follows():
    assert paragraphs(f"{PROSE}\nResults\n{OTHER}") == ["The", "Res"]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("She was given a second course of treatment with\nLithium in May.", 1),
        ("Medications: lithium carbonate 300 mg\nAdverse reaction: a coarse tremor", 2),
        ("Lithium\nAspirin\nWarfarin", 3),
        ("It was “over.”\u00a0Then <i>rash</i>.  It faded.", 3),
    ],
)
def test_sentences(text, sentences):
    assert len(sentence_starts(text)) == sentences
