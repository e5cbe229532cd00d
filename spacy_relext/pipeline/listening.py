"""A listener whose encoder did not run gives zeros, and the component would predict noise."""

from collections.abc import Iterable

from spacy.tokens import Doc
from thinc.api import Model

from ..records.errors import RelextError


def require_encoder_output(component: str, model: Model, docs: Iterable[Doc]) -> None:
    """Raise unless each encoder that `model` listens to has run on the documents."""
    listeners = [node for node in model.walk() if hasattr(node, "upstream_name")]
    for doc in docs:
        for listener in listeners:
            if listener.name == "tok2vec-listener":
                encoded = doc.tensor.shape == (len(doc), listener.get_dim("nO"))
            else:
                encoded = doc._.trf_data is not None
            if len(doc) and not encoded:
                raise RelextError(
                    f"'{component}' listens to a shared tok2vec or transformer, which has not run "
                    "on this document. Enable that component, or copy this one with its encoder "
                    "by spacy_relext.add_extractor."
                )
