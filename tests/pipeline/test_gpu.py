import pytest
import spacy
from thinc.api import require_cpu
from thinc.compat import has_cupy_gpu, has_gpu, has_torch_cuda_gpu

from spacy_relext import RelextError
from spacy_relext.pipeline.loading import load_pipeline

BRAN = {"@architectures": "spacy-relext.BRANEncoder.v1", "width": 32}


@pytest.fixture
def gpu():
    if not (has_cupy_gpu and has_torch_cuda_gpu):
        pytest.skip("needs a GPU, CuPy and a CUDA build of torch")
    spacy.require_gpu()
    yield
    require_cpu()


@pytest.mark.parametrize(
    "network", [{}, {"encoder": BRAN}, {"order": 3, "latent_types": 2}], ids=str
)
def test_a_pipeline_trained_on_a_gpu_agrees_on_a_cpu(
    gpu, kit, demo_train, demo_dev, tmp_path, network
):
    nlp = kit.train(demo_train, steps=100, listening=True, threshold=0.0, network=network)
    layers = nlp.get_pipe("relation_extractor").model.walk()
    assert {shim.device.type for layer in layers for shim in layer.shims} == {"cuda"}
    on_gpu = [kit.scores(kit.run(nlp, record)) for record in demo_dev]
    assert max(score for scores in on_gpu for score in scores.values()) > 0.5
    nlp.to_disk(tmp_path)

    require_cpu()
    nlp = spacy.load(tmp_path)
    for record, scores in zip(demo_dev, on_gpu, strict=True):
        # Mixed precision keeps about two digits.
        assert kit.scores(kit.run(nlp, record)) == pytest.approx(scores, abs=0.05)


def test_a_pipeline_trained_on_a_cpu_agrees_on_a_gpu(eager, gpu, kit, demo_dev, tmp_path):
    eager.to_disk(tmp_path)
    nlp = load_pipeline(tmp_path, gpu_id=0)
    on_gpu = [kit.scores(kit.run(nlp, record)) for record in demo_dev]

    require_cpu()
    for record, scores in zip(demo_dev, on_gpu, strict=True):
        assert kit.scores(kit.run(eager, record)) == pytest.approx(scores, abs=0.05)


@pytest.mark.skipif(has_gpu, reason="needs a machine without a GPU")
def test_asking_for_a_gpu_that_cannot_be_used_names_what_it_needs(small_path):
    with pytest.raises(RelextError, match=r"CUDA build of torch, and CuPy .* 'cuda12x'"):
        load_pipeline(small_path, gpu_id=0)
