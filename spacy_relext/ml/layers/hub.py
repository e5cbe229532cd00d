"""Read a Hugging Face encoder, without running any code that comes with it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ...records.errors import RelextError


def read_encoder(name: str) -> tuple[Any, Any]:
    """Give its tokenizer and model."""
    from transformers import AutoModel, AutoTokenizer
    from transformers.utils import logging

    # It would report each weight of the pretraining head, which is of no use here.
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        with _reading(name):
            tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            return tokenizer, AutoModel.from_pretrained(name, trust_remote_code=False)
    finally:
        logging.set_verbosity(verbosity)


def read_encoder_config(name: str) -> Any:
    """Give the configuration of an encoder that can be fine-tuned here, and refuse any other."""
    from transformers import AutoConfig
    from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

    with _reading(name):
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
    kind = config.model_type
    if (
        kind not in MODEL_FOR_MASKED_LM_MAPPING_NAMES
        or config.is_encoder_decoder
        or kind == "deberta"
    ):
        raise RelextError(
            f"'{name}' is a model of type {kind}, which cannot serve as the encoder. Choose one "
            "like BERT, RoBERTa, ELECTRA, ModernBERT or DeBERTa v2 or v3."
        )
    return config


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise RelextError(
            f"Cannot read the encoder '{name}': {error}\nName a Hugging Face encoder, or a folder "
            "that holds one. `spacy relext init --vectors none` needs no download, nor does a "
            "WordEmbed layer whose `pretrained` is null."
        ) from None
