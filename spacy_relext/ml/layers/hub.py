"""Read a Hugging Face encoder, without running any code that comes with it."""

from typing import Any

from ...records.errors import RelextError


def read_encoder(name: str, advice: str) -> tuple[Any, Any]:
    """Give its tokenizer and model. `advice` tells the user which setting to mend."""
    from transformers import AutoModel, AutoTokenizer

    try:
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        return tokenizer, AutoModel.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise RelextError(f"Cannot read the encoder '{name}': {error}\n{advice}") from None
