import random
from collections import Counter

import chemdisgene
import pytest
import spacy

from spacy_relext import Entity, Mention, Record, Relation
from spacy_relext.training.corpus import make_example


def test_only_pairs_that_no_paper_lists_are_marked_unrelated():
    kinds = [("Chemical", "C"), ("Disease", "A"), ("Disease", "B"), ("Disease", "D")]
    entities = [Entity(label, [Mention(0, 1)], id) for label, id in [*kinds, ("Disease", None)]]
    record = Record("x", entities=entities, relations=[Relation(0, 1, "CID")])
    marked = chemdisgene.mark_unrelated(record, known={("C", "B")})
    assert marked.relations == [Relation(0, 1, "CID"), Relation(0, 3, None)]


def test_weak_abstracts_are_partial_and_link_chemicals_to_diseases(shared):
    records = list(chemdisgene.read_abstracts(shared / "corpora/chemdisgene"))
    labelled = [record for record in records if record.relations]
    assert (len(records), len(labelled)) == (3460, 1083)
    assert Counter(map(chemdisgene.split_of, labelled)) == {"train": 708, "dev": 182, "test": 193}
    assert {record.partial for record in records} == {("entities", "relations")}
    assert {
        (record.entities[r.head].label, r.label, record.entities[r.tail].label)
        for record in labelled
        for r in record.relations
    } == {("Chemical", "CID", "Disease"), ("Chemical", None, "Disease")}


def test_batcher_samples_each_source_by_its_share():
    nlp = spacy.blank("en")
    records = [Record(f"{name} text", meta={"source": name}) for name in ("weak", "off", "other")]
    examples = [make_example(nlp, record) for record in [*records, Record("plain text")]] * 500
    make_batcher = spacy.registry.batchers.get("spacy-relext.MixingBatcher.v1")
    random.seed(0)
    batches = list(make_batcher(words=20, shares={"weak": 0.2, "off": 0})(examples))
    used = Counter(example.predicted[0].text for batch in batches for example in batch)
    assert used == {"plain": 500, "other": 500, "weak": pytest.approx(100, abs=25)}
    assert {len(batch) for batch in batches[:-1]} == {10}
    with pytest.raises(ValueError, match="from 0 to 1"):
        make_batcher(shares={"weak": 20})
