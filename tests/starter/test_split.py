import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_relext import Entity, Mention, Record, Relation, RelextError
from spacy_relext.starter import split_records


def record(text, labels="a"):
    entities = [Entity("X", [Mention(0, 1)]), Entity("X", [Mention(1, 2)])]
    return Record(text, None, entities, [Relation(0, 1, label) for label in labels])


def texts(records):
    return {each.text.lower() for each in records}


def labels(records):
    return {relation.label for each in records for relation in each.relations}


@given(
    st.lists(
        st.builds(record, st.text("abAB", min_size=2, max_size=4), st.text("xyz", max_size=2))
    ),
    st.floats(0.05, 0.95),
    st.randoms(),
)
def test_sides_share_no_text_whatever_the_order(records, share, random):
    records += [record("first", "x"), record("second", "x")]
    rest, held_out = split_records(records, share)
    assert len(rest) + len(held_out) == len(records)
    assert not texts(rest) & texts(held_out)
    assert labels(held_out) and labels(rest) == labels(records)
    random.shuffle(records)
    assert texts(split_records(records, share)[1]) == texts(held_out)


def test_share_and_seed():
    records = [record(f"text {number}") for number in range(200)]
    assert [len(side) for side in split_records(records)] == [170, 30]
    assert [len(side) for side in split_records(records, 0.5)] == [100, 100]
    assert split_records(records, seed=1) != split_records(records) == split_records(records)


def test_most_documents_keep_their_side_when_more_are_added():
    records = [record(f"text {number}") for number in range(300)]
    before, after = (texts(split_records(records[:count])[1]) for count in (200, 300))
    assert len(before & after) >= 0.8 * len(before)


def test_one_document_cannot_be_split():
    with pytest.raises(RelextError, match="too few documents"):
        split_records([record("only")])
