import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_relext.text.typography import plain_text

LINE = "The patient was at last given a course of "


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        (" a \t b\u00a0c\u2009d ", "a b c d"),
        ("ﬁbro\u00adsis\u200b", "fibrosis"),
        ("Me\u0301nie\u0300re’s “drug”–induced", 'Ménière\'s "drug"-induced'),
        ('<I>E. coli</I> CO<sub>2</sub> CO₂ <span class="x">&lt;</span>', "E. coli CO2 CO2 <"),
        ("a<b and c>d, R&D; µg α", "a<b and c>d, R&D; µg α"),
        ("می\u200cخواهم", "می\u200cخواهم"),
        (f"{LINE}cocaine-\r\ninduced", f"{LINE}cocaine-induced"),
        (f"{LINE}cocaine-\nand more", f"{LINE}cocaine- and more"),
        (f"{LINE}pa-\ntient care", f"{LINE}patient care"),
        (f"{LINE}hyper\u00ad\ntension", f"{LINE}hypertension"),
        ("nausea\r\nrash \n \n\nfever", "nausea\nrash\n\nfever"),
        ("a " + "=-" * 40 + " b", "a = b"),
    ],
)
def test_plain_form(text, plain):
    assert plain_text(text).text == plain


@given(st.lists(st.sampled_from([*"ab.-ﬁ \n\u00ad\u0301’", "<i>", "&amp;", "w" * 30]), max_size=30))
def test_each_plain_character_comes_from_its_place_in_the_original(pieces):
    text = "".join(pieces)
    plain = plain_text(text)
    if plain.sources is None:
        assert plain.text == text
        return
    starts, ends = plain.sources.tolist()
    assert len(starts) == len(plain.text)
    assert (starts, ends) == (sorted(starts), sorted(ends))
    for char, start, end in zip(plain.text, starts, ends, strict=True):
        assert 0 <= start < end <= len(text)
        assert char not in "abw." or text[start:end] == char
