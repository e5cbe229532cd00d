import numpy
import pytest
import spacy

from spacy_relext import RelextError, add_extractor

TEXT = "Ibuprofen caused a rash in my father."
TYPE_MAP = {"CHEMICAL": "Chemical", "DISEASE": "Disease"}


def own_pipeline(ruler="entity_ruler"):
    nlp = spacy.blank("en")
    names = {"Ibuprofen": "CHEMICAL", "rash": "DISEASE", "father": "PERSON"}
    patterns = [{"label": label, "pattern": name} for name, label in names.items()]
    nlp.add_pipe(ruler).add_patterns(patterns)
    return nlp


def described(doc):
    return [(r.head.text, r.head.label, r.label, r.tail.text) for r in doc._.relations]


@pytest.mark.filterwarnings("error::UserWarning")
def test_an_extractor_moves_with_its_encoder_and_survives_saving(trained_path, tmp_path):
    nlp = own_pipeline()
    add_extractor(nlp, trained_path, type_map=TYPE_MAP)
    nlp.to_disk(tmp_path)
    expected = [("Ibuprofen", "CHEMICAL", "causes", "rash")]
    assert described(nlp(TEXT)) == described(spacy.load(tmp_path)(TEXT)) == expected


def test_a_loaded_source_is_left_as_it_was_and_scores_alike(kit, trained_path):
    source = spacy.load(trained_path)
    record = kit.record("[Ibuprofen|Chemical] caused a [rash|Disease].")
    before, config = kit.scores(kit.run(source, record)), source.config.to_str()
    nlp = spacy.blank("en")
    add_extractor(nlp, source)
    assert before
    assert kit.scores(kit.run(nlp, record)) == kit.scores(kit.run(source, record)) == before
    assert source.config.to_str() == config


def test_beside_an_encoder_of_the_users_own(trained_path):
    nlp = own_pipeline("span_ruler")
    nlp.add_pipe("tok2vec", first=True).initialize(nlp_examples(nlp))
    add_extractor(nlp, trained_path, type_map=TYPE_MAP, spans_key="ruler", name="relations")
    assert nlp.get_pipe("tok2vec").listening_components == []
    assert described(nlp(TEXT)) == [("Ibuprofen", "CHEMICAL", "causes", "rash")]


def nlp_examples(nlp):
    return lambda: [spacy.training.Example.from_dict(nlp.make_doc(TEXT), {})]


def test_word_vectors_come_along_unless_the_pipeline_has_others(kit):
    def with_vectors(nlp, seed):
        for word, row in zip(["caused", "rash"], numpy.eye(4, dtype="f")[seed:], strict=False):
            nlp.vocab.set_vector(word, row)
        return nlp

    source = with_vectors(spacy.blank("en"), 0)
    embed = {"width": 16, "attrs": ["NORM"], "rows": [50], "include_static_vectors": True}
    model = {"tok2vec": {"@architectures": "spacy.MultiHashEmbed.v2", **embed}}
    source.add_pipe("relext", config={"model": model, "threshold": 0.0})
    record = kit.record("[Lithium|Chemical] caused [rash|Disease].", (0, "causes", 1))
    kit.train([record], nlp=source, steps=1)

    nlp = spacy.blank("en")
    add_extractor(nlp, source)
    assert kit.scores(kit.run(nlp, record)) == kit.scores(kit.run(source, record)) != {}
    with pytest.raises(RelextError, match="other word vectors"):
        add_extractor(with_vectors(spacy.blank("en"), 1), source)


def test_a_wrong_map_is_refused_and_adds_nothing(small_path):
    nlp = own_pipeline()
    with pytest.raises(RelextError, match=r"maps to Drug, but .* Chemical, Disease"):
        add_extractor(nlp, small_path, type_map={"CHEMICAL": "Drug"})
    assert nlp.pipe_names == ["entity_ruler"]


def test_a_source_without_an_extractor():
    with pytest.raises(RelextError, match="no relation extractor"):
        add_extractor(spacy.blank("en"), own_pipeline())


@pytest.mark.parametrize("name", ["medical problem", "umls:T047", "B.Disease", "a=b", "#1", "PRP$"])
def test_any_name_of_a_type_survives_saving(kit, small_path, tmp_path, name):
    nlp = spacy.blank("en")
    add_extractor(nlp, small_path, type_map={name: "Disease"})
    nlp.to_disk(tmp_path)
    record = kit.record(f"[Lithium|Chemical] caused [tremor|{name}].")
    assert kit.found(spacy.load(tmp_path), record) == [(0, "causes", 1)]


def test_types_that_differ_only_in_case_need_no_map(eager):
    nlp = spacy.blank("en")
    patterns = [
        {"label": "CHEMICAL", "pattern": "Lithium"},
        {"label": "disease", "pattern": "tremor"},
    ]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    add_extractor(nlp, eager)
    assert {r.head.label for r in nlp("Lithium caused tremor.")._.relations} == {"CHEMICAL"}
