"""Public files read with the counts that their sources give, or with a reported reason."""

import pytest

from spacy_relext.formats import Report, read_records, write_records
from spacy_relext.records.json_form import record_from_json, record_to_json

OUTSIDE = "mentions outside the text"
PARTS = "parts of composite mentions, folded into the whole mention"
EVENTS = "events with one argument or more than two"
MERGED = "rows with the text of an earlier row, merged"
UNLABELLED = "mentions and arguments with no label, labelled ENTITY"

# The path, its documents, mentions and relations, and the notes that explain any difference.
COUNTS = [
    ("samples/pubtator/pubtator3_abstract.pubtator", 1, 37, 10, {}),
    ("samples/pubtator/pubtator3_fulltext.pubtator", 1, 666 - 626, 10, {OUTSIDE: 626}),
    ("samples/pubtator/cdr_sample.txt", 50, 925, 124, {}),
    ("samples/bioc/cdr_sample.xml", 50, 945 - 11, 123, {PARTS: 11}),
    ("samples/bioc/pubtator3_fulltext.json", 1, 666, 10, {}),
    ("samples/bioc/pubtator3_abstract.json", 1, 33, 1, {}),
    ("samples/bioc/bconv_cdr_nodes.xml", 1, 6, 1, {}),
    ("samples/bioc/bioc_everything.xml", 2, 5, 3 - 1, {"relations without two arguments": 1}),
    # Eight R lines, four pairs in two equivalences, and one event with two arguments.
    ("samples/brat/brat_tutorial_news", 6, 61, 8 + 4 + 1, {EVENTS: 6}),
    ("samples/brat/edsnlp_french", 1, 12, 2, {EVENTS: 2}),
    ("samples/prodigy/rel_component_annotations.jsonl", 149, 466, 267, {}),
    ("samples/prodigy/decide_madrid_es.jsonl", 3, 19, 26, {}),
    ("samples/labelstudio/biographynet_nl.json", 2, 13, 7, {}),
    ("samples/labelstudio/badgerdoc_unlabelled_relation.json", 1, 2, 1, {}),
    ("samples/docred", 20, 580 - 1, 853, {"mentions listed twice, merged": 1}),
    ("samples/scierc/scierc_dev10.json", 10, 154, 65, {}),
    ("samples/scierc/scierc_article.json", 1, 25, 15, {}),
    ("samples/pubmed", 9, 0, 0, {}),
    # Rows that share a sentence are one document, in which a mention stands once.
    ("samples/pairs", 219 - 22, 438 - 22, 219, {MERGED: 22}),
    ("samples/tacred", 1493 - 1, 2986 - 1, 1493, {MERGED: 1}),
    ("samples/doccano", 1, 4, 3, {}),
    ("samples/spert", 23, 130, 125, {}),
    # 253 names, some of which occur more than once.
    ("samples/triples", 45, 297, 230, {UNLABELLED: 253}),
    ("samples/ubiai", 11, 99, 75, {}),
    ("samples/webanno", 1, 61, 55, {}),
    ("samples/chemprot", 50, 1289, 339, {}),
    ("samples/ddi", 1, 15, 8, {}),
    ("samples/jats", 1, 0, 0, {}),
    ("samples/ris", 6, 0, 0, {}),
    ("samples/literature-csv", 52, 0, 0, {}),
    ("samples/pubmed-text", 9, 0, 0, {}),
    ("samples/europepmc", 5, 0, 0, {}),
    ("cases/field/nil_ids.pubtator", 1, 4, 0, {}),
    ("cases/field/prodigy_no_tokens.jsonl", 4, 8, 4, {}),
    ("cases/field/names_only.jsonl", 4, 8, 4, {}),
    ("cases/field/medcat_export.json", 3, 6, 3, {}),
    ("corpora/cdr/CDR_TrainingSet.PubTator.txt.gz", 500, 9385, 1038, {}),
    ("corpora/cdr/CDR_DevelopmentSet.PubTator.txt.gz", 500, 9591, 1012, {}),
    ("corpora/cdr/CDR_TestSet.PubTator.txt.gz", 500, 9809, 1066, {}),
    ("corpora/biored/Train.PubTator", 400, 13351, 4178, {}),
    ("corpora/biored/Dev.PubTator", 100, 3533, 1162, {}),
    ("corpora/biored/Test.PubTator", 100, 3535, 1163, {}),
    ("corpora/semeval/TRAIN_FILE.TXT", 8000, 16000, 8000, {}),
    ("corpora/semeval/TEST_FILE_FULL.TXT", 2717, 5434, 2717, {}),
    # The R lines, and the pairs in the equivalence sets.
    ("corpora/maccrobat", 200, 25189, 16307 + 51552, {}),
    ("corpora/chemdisgene/dev_abstracts.txt.gz", 1521, 41430, 3291, {}),
    ("scorers/cdr/CDR_sample.test.CID.PubTator", 50, 871, 681, {}),
]


@pytest.fixture
def load(shared, report):
    return lambda name: list(read_records(shared / name, report=report))


def content(record):
    return record.id, record.text, record.entities, record.relations


@pytest.mark.parametrize(("name", "documents", "mentions", "relations", "notes"), COUNTS)
def test_counts(load, report, name, documents, mentions, relations, notes):
    records = load(name)
    assert (report.documents, report.mentions, report.relations) == (documents, mentions, relations)
    assert {reason: (report.lost | report.repaired)[reason].count for reason in notes} == notes
    assert all(record_from_json(record_to_json(record)) == record for record in records[:50])


def test_biored_is_the_same_in_three_formats(load):
    pubtator, xml, json = (
        load(f"corpora/biored/Test.{ending}") for ending in ("PubTator", "BioC.XML", "BioC.JSON")
    )
    assert xml == pubtator
    assert list(map(content, json)) == list(map(content, pubtator))


def test_biored_keeps_self_relations_and_every_argument(load):
    records = [
        r for part in ("Train", "Dev", "Test") for r in load(f"corpora/biored/{part}.PubTator")
    ]
    assert sum(r.head == r.tail for record in records for r in record.relations) == 4
    assert all(entity.mentions for record in records for entity in record.entities)


def test_cdr_gold_is_the_same_in_pubtator_and_bioc(load):
    gold = "scorers/cdr/CDR_sample.gold"
    assert load(f"{gold}.BioC.xml") == load(f"{gold}.PubTator")


def test_chemdisgene_folder(load, report):
    records = load("corpora/chemdisgene")
    pairs = {
        (r.label.partition(":")[0], record.entities[r.head].label, record.entities[r.tail].label)
        for record in records
        for r in record.relations
    }
    assert len(records) == 3460
    assert sum(len(record.passages) == 1 for record in records) == 19
    assert pairs == {
        ("chem_disease", "Chemical", "Disease"),
        ("chem_gene", "Chemical", "Gene"),
        ("gene_disease", "Gene", "Disease"),
    }
    assert "train_relationships" in report.notes()


def test_maccrobat_medication_links(load):
    links = [
        record.entities[r.head].label
        for record in load("corpora/maccrobat")
        for r in record.relations
        if r.label == "MODIFY" and record.entities[r.tail].label == "Medication"
    ]
    assert (links.count("Dosage"), links.count("Administration")) == (354, 179)


def test_the_pair_table_keeps_its_negatives(load):
    relations = [r for record in load("samples/pairs") for r in record.relations]
    assert sum(not relation.is_negative for relation in relations) == 77


def test_scopus_has_no_notices_in_its_texts(load):
    records = load("samples/literature-csv")
    assert not any("©" in r.text or "No abstract" in r.text for r in records)
    assert all(r.id and len(r.meta["year"]) == 4 for r in records)
    assert sum(len(r.passages) == 2 for r in records) == 46


def test_pubmed_samples(load):
    by_id = {record.id: record for record in load("samples/pubmed")}
    assert [passage.kind for passage in by_id["12091962"].passages] == ["title"]
    assert " OBJECTIVE: " in by_id["27797938"].text
    assert any("V.O2max" in record.text for record in by_id.values())
    assert not any("  " in record.text or "\n" in record.text for record in by_id.values())


@pytest.mark.parametrize("format", ["pubtator", "bioc-xml", "bioc-json"])
def test_biored_round_trip(load, tmp_path, format):
    records = load("corpora/biored/Test.PubTator")
    report = Report()
    write_records(records, tmp_path / "out", format=format, report=report)
    assert list(read_records(tmp_path / "out", report=report)) == records
    assert report.notes() == ""
