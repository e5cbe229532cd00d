"""Several processes, and several threads."""

import os
import subprocess
import sys

import pytest
import torch
from transformers import BertConfig, BertModel

from spacy_relext.ml.layers.torch_layer import shim_of

SCRIPT = """
import multiprocessing, resource, sys
import spacy, torch

if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
    nlp, texts = spacy.load(sys.argv[1]), ["Lithium caused tremor.", "Lithium  eased tremor."] * 3
    texts.append("Lithium caused tremor. " + "It rained. " * 100)
    torch.set_num_threads(4)
    torch.ones(500, 500) @ torch.ones(500, 500)

    def found(docs):
        return [[(r.label, round(r.score, 3)) for r in doc._.relations] for doc in docs]

    alone = found(nlp.pipe(texts))
    assert all(alone)
    for method in multiprocessing.get_all_start_methods():
        multiprocessing.set_start_method(method, force=True)
        assert found(nlp.pipe(texts, n_process=2, batch_size=2)) == alone, method
"""


@pytest.mark.skipif(sys.platform == "win32", reason="It limits the file descriptors")
def test_n_process_under_every_start_method(kit, demo_train, tiny_encoder, tmp_path):
    # As many tensors as a real encoder has.
    BertModel(BertConfig.from_pretrained(tiny_encoder, num_hidden_layers=20)).save_pretrained(
        deep := tiny_encoder.copy(tmp_path / "deep")
    )
    nlp = kit.pipeline(threshold=0.0)
    config = nlp.get_pipe_config("relation_extractor")
    encoder = {"@architectures": "spacy-relext.Tok2VecTransformer.v2", "name": str(deep)}
    config = {"model": config["model"] | {"tok2vec": encoder}, "threshold": 0.0}
    nlp.replace_pipe("relation_extractor", "relext", config=config)
    kit.train(demo_train[:20], nlp=nlp, steps=0)
    patterns = [
        {"label": "Chemical", "pattern": "Lithium"},
        {"label": "Disease", "pattern": "tremor"},
    ]
    nlp.add_pipe("entity_ruler", first=True).add_patterns(patterns)
    nlp.to_disk(tmp_path / "pipeline")
    (tmp_path / "run.py").write_text(SCRIPT)
    environment = {key: value for key, value in os.environ.items() if "NUM_THREADS" not in key}
    command = [sys.executable, tmp_path / "run.py", tmp_path / "pipeline"]
    subprocess.run(command, env=environment, check=True, timeout=240)


@pytest.mark.parametrize(("chosen", "expected"), [(None, 1), ("4", 4)])
def test_small_layers_get_one_thread_unless_the_user_chose(
    kit, small, demo_train, monkeypatch, request, chosen, expected
):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    if chosen:
        monkeypatch.setenv("OMP_NUM_THREADS", chosen)
    before, seen = torch.get_num_threads(), []
    request.addfinalizer(lambda: torch.set_num_threads(before))
    torch.set_num_threads(4)
    network = shim_of(small.get_pipe("relation_extractor").model.layers[1]).module
    network.register_forward_hook(lambda *_: seen.append(torch.get_num_threads()))
    network.bias.register_hook(lambda _: seen.append(torch.get_num_threads()))
    kit.run(small, demo_train[0])
    small.update(kit.examples(small, demo_train[:2]))
    assert (seen, torch.get_num_threads()) == ([expected] * 3, 4)
