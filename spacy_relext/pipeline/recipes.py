"""The recommended models, as config blocks. The factories default to them, and `init` writes them.

A config that names the same architecture inherits each setting that it leaves out.
"""

from typing import Any

type Block = dict[str, Any]

WORD_VECTORS: Block = {
    "@architectures": "spacy-relext.WordEmbed.v1",
    "width": 96,
    "word_dropout": 0.1,
}
_BLSTM: Block = {"@architectures": "spacy-relext.BLSTMEncoder.v1", "input_width": 96}


def tagger_model(tok2vec: Block, *, knows_context: bool = False) -> Block:
    """A `tok2vec` that `knows_context`, as a pretrained encoder does, needs no BLSTM above it."""
    return {
        "@architectures": "spacy-relext.CRFTagger.v1",
        "hidden_width": 128 if knows_context else 64,
        "tok2vec": tok2vec,
        "encoder": None if knows_context else _BLSTM | {"width": 192, "window": 128},
    }


def relation_model(tok2vec: Block, *, knows_context: bool = False, documents: bool = True) -> Block:
    """`documents` says that relations span the sentences of longer texts.

    Above an encoder, structure and attention between pairs serve only those: on single sentences
    they cost several points.
    """
    network: Block = {"encoder": _BLSTM | {"width": 128}}
    if knows_context:
        network = {"encoder": None, "between": True, "pair_width": 256}
        network |= {"structure": documents, "pair_attention": int(documents)}
    return {
        "@architectures": "spacy-relext.RelationModel.v1",
        "tok2vec": tok2vec,
        "network": {"@architectures": "spacy-relext.SecondOrderScorer.v1", "alpha": 0.2, **network},
        "features": {"@architectures": "spacy-relext.FeatureScorer.v1"},
    }
