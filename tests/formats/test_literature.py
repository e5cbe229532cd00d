"""Exports of literature databases: their ids, titles, years, sections and versions."""

import gzip
import pickle
import random
from types import SimpleNamespace

import pytest

from spacy_relext.formats import read_records, superseded_citations
from spacy_relext.mining import shards
from spacy_relext.mining.batches import Position

TITLE, ABSTRACT = "On rats.", "AIM: CO2 rose if p < 0.5."
EXPORTS = {
    "a.ris": (
        f"Provider: X\n\nTY  - JOUR\nDB  - PubMed\nAN  - 7\nT1  - {TITLE}\nPY  - 2020///\n"
        "AB  - AIM: CO2 rose\nif p < 0.5.\nER  - \n\nLink to the full text\n"
    ),
    "scopus.csv": (
        "Title,Year,Abstract,DOI,PubMed ID,EID\n"
        f'{TITLE},2020,"{ABSTRACT} © 2020 The Authors.",10.1/x,7,2-s2\n'
    ),
    "wos.csv": f"Article Title,Abstract,Publication Year,Pubmed Id\n{TITLE},{ABSTRACT},2020,7\n",
    "savedrecs.txt": f"PT\tTI\tAB\tPY\tPM\tUT\nJ\t{TITLE}\t{ABSTRACT}\t2020\t7\tWOS:1\n",
    "abstract.txt": (
        "1. J Rats. 2020 Jan;1(2):3. doi: 10.1/x.\n\nOn\nrats.\n\nSmith J(1).\n\n"
        "Author information:\n(1)A place.\n\nComment in\n    J Mice. 2021;1.\n\n"
        "AIM: CO2 rose \nif p < 0.5.\n\nPublisher: Le CO2 monte.\n\n© 2020 The Authors.\n\n"
        "DOI: 10.1/x\nPMID: 7 [Indexed for MEDLINE]\n\nConflict of interest statement: None\n"
        "since. 2019 was the last.\n"
    ),
    "europepmc.json": (
        '{"hitCount": 1, "resultList": {"result": [{"id": "7", "source": "MED", "pubYear": "2020",'
        '"title": "On &lt;i&gt;rats&lt;/i&gt;.",'
        '"abstractText": "<h4>AIM</h4>CO<sub>2</sub> rose if p < 0.5."}]}}\n'
    ),
}
JATS = """<!DOCTYPE article SYSTEM "JATS.dtd"><article{}><front><article-meta>
<article-id pub-id-type="pmc">9</article-id><title-group><article-title>On
<italic>rats</italic></article-title></title-group><pub-date><year>2020</year></pub-date>
<abstract abstract-type="toc"><p>Teaser.</p></abstract>
<abstract><title>Abstract</title><sec><title>Aim</title><p>To see.</p></sec></abstract>
</article-meta></front><body><p>First &alpha;.</p><sec><title>3. Results</title><sec>
<p>Tremor<sup><xref ref-type="bibr">12</xref></sup> rose<fig><label>Fig 1</label><caption><p>A rat.
</p></caption></fig>again.</p><table-wrap><table><tr><td><p>Cell</p></td></tr></table></table-wrap>
</sec></sec></body><back><ref-list><title>References</title><ref><article-title>Other
</article-title></ref></ref-list></back><sub-article><body><p>Review</p></body></sub-article>
</article>"""


@pytest.mark.parametrize("name", EXPORTS)
def test_each_export_gives_the_id_title_abstract_and_year(read, name):
    [record] = read(name, EXPORTS[name])
    assert (record.id, record.text, record.meta["year"]) == ("7", f"{TITLE} {ABSTRACT}", "2020")
    assert [passage.kind for passage in record.passages] == ["title", "abstract"]
    assert read(name, EXPORTS[name].replace("\n", "\r\n").encode("utf-16")) == [record]


def test_abstract_texts_follow_one_another(read):
    second = EXPORTS["abstract.txt"].replace("1. J", "2. J").replace("PMID: 7", "PMID: 8")
    records = read("a.txt", f"{EXPORTS['abstract.txt']}\n\n{second}")
    assert [(r.id, r.text) for r in records] == [(id, f"{TITLE} {ABSTRACT}") for id in "78"]


def test_pubmeds_csv_has_titles_alone(read, report):
    [record] = read("a.csv", f"PMID,Title,Journal/Book,Publication Year\n7,{TITLE},J,2020\n")
    assert (record.id, record.text, record.meta["year"]) == ("7", TITLE, "2020")
    assert "without an abstract" in report.notes()


@pytest.mark.parametrize("namespace", ["", ' xmlns="https://jats.nlm.nih.gov/ns/archiving/1.3/"'])
def test_jats_gives_the_articles_own_text_by_section(read, namespace):
    [record] = read("a.nxml", JATS.format(namespace))
    assert (record.id, record.meta["year"]) == ("PMC9", "2020")
    assert record.text.startswith("On rats Aim: To see.\n\nFirst α.\n\n3. Results\n\n")
    assert [(p.kind, record.text[p.start : p.end]) for p in record.passages] == [
        ("title", "On rats"),
        ("abstract", "Aim: To see."),
        ("body", "First α."),
        ("results", "3. Results"),
        ("results", "Tremor rose again."),
        ("figure", "A rat."),
    ]


def article(pmid, title, version=1, year=2020, more=""):
    return (
        f'<PubmedArticle><MedlineCitation><PMID Version="{version}">{pmid}</PMID><DateRevised>'
        f"<Year>{year}</Year><Month>01</Month><Day>01</Day></DateRevised><Article><ArticleTitle>"
        f"{title}</ArticleTitle></Article>{more}<CommentsCorrections><PMID>1</PMID>"
        "</CommentsCorrections></MedlineCitation></PubmedArticle>\n"
    )


def deletion(pmid):
    return f'<DeleteCitation><PMID Version="1">{pmid}</PMID></DeleteCitation>'


def article_set(*entries):
    return gzip.compress(f"<PubmedArticleSet>{''.join(entries)}</PubmedArticleSet>".encode())


def test_only_the_latest_version_counts_however_the_files_are_read(save, report):
    baseline = [article(1, "old"), article(2, "gone"), article(3, "new", 2), article(3, "old")]
    update = [article(1, "new", year=2021), article(4, "new"), deletion(2), deletion(5)]
    files = [save("a.xml.gz", article_set(*baseline)), save("b.xml.gz", article_set(*update))]
    superseded = pickle.loads(pickle.dumps(superseded_citations(files)))
    for records in (
        read_records(files, report=report),
        read_records(files[::-1]),
        (record for file in files for record in read_records(file, superseded=superseded)),
    ):
        assert sorted((r.id, r.text) for r in records) == [(id, "new") for id in "134"]
    assert report.repaired["citations that were revised or deleted, left out"].count == 3


@pytest.mark.parametrize("seed", range(5))
def test_updates_act_as_on_a_dictionary(save, seed):
    rng, expected, files = random.Random(seed), {}, []
    for number in range(4):
        entries = []
        for step in range(30):
            pmid = str(rng.randint(1, 25))
            if rng.random() < 0.2:
                entries.append(deletion(pmid))
                expected.pop(pmid, None)
            else:
                expected[pmid] = f"{number}.{step}"
                entries.append(article(pmid, expected[pmid]))
        files.append(save(f"{number}.xml.gz", article_set(*entries)))
    assert sorted((r.id, r.text) for r in read_records(files)) == sorted(expected.items())


def test_overlapping_medline_exports_count_once(save):
    new = save("a.nbib", "PMID- 1\nLR  - 20210101\nTI  - new\n")
    old = save("b.nbib", "PMID- 1\nLR  - 20200101\nTI  - old\n\nPMID- 2\nTI  - other\n")
    assert [record.text for record in read_records([new, old])] == ["new", "other"]


@pytest.mark.parametrize(("language", "text"), [("eng", "Title More"), ("fre", "Title")])
def test_an_abstract_in_another_language_is_left_out(read, language, text):
    other = (
        f'<OtherAbstract Language="{language}"><AbstractText>More</AbstractText></OtherAbstract>'
    )
    assert read("a.xml.gz", article_set(article(1, "Title", more=other)))[0].text == text
    assert read("a.nbib", f"PMID- 1\nTI  - Title\nOAB - More\nOABL- {language}\n")[0].text == text


def test_mining_in_shards_sees_the_updates_in_later_ones(save, tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_BYTES", 1)
    save("in/a.xml.gz", article_set(article(1, "old"), article(2, "gone")))
    save("in/b.xml.gz", article_set(article(1, "new"), deletion(2)))
    files = sorted((tmp_path / "in").iterdir())
    job = SimpleNamespace(reading={}, given_entities=False, has_several_files=False, batch_size=8)
    parts = shards.make_shards(files)
    batches = [batch for part in parts for batch in shards.read_batches(job, part, Position())]
    assert len(parts) == 2
    assert [item.record.text for batch in batches for item in batch.items] == ["new"]
