"""Load a pipeline for a command."""

from pathlib import Path

import spacy
from spacy.language import Language

from ..records.errors import RelextError


def load_pipeline(model: str | Path, *, gpu_id: int = -1) -> Language:
    """Load an installed pipeline or a folder, on the CPU or on the GPU with this id."""
    if gpu_id >= 0:
        try:
            spacy.require_gpu(gpu_id)
        except ValueError as error:
            raise RelextError(
                f"Cannot use GPU {gpu_id}: {error}. A GPU needs a CUDA build of torch, and CuPy "
                "from spacy-relext's 'cuda12x' or 'cuda13x' extra."
            ) from error
    if not Path(model).exists() and not spacy.util.is_package(str(model)):
        raise RelextError(f"'{model}' is neither an installed pipeline nor a folder.")
    return spacy.load(model)
