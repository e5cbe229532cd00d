"""`spacy-relext.CRFTagger.v1`: the scores from which a CRF tags entities."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy
import torch
from spacy.attrs import ORTH
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch
from thinc.types import Floats2d

from ...doc.plain_tokens import plain_array, plain_tokens
from ...linking.gazetteer import Gazetteer, Words
from ...text.abbreviations import abbreviates
from ..nn.tagger import Hints, TagScorer
from .encoders import Encoder, module_maker
from .torch_layer import gradient_of, join_rows, running, shim_of, split_rows, torch_layer

# A listener needs the whole batch, so the model takes it, and the indices of the documents to tag.
TaggerInput = tuple[list[Doc], list[int]]
# Emissions (tokens, tags) of those documents' plain tokens, a level of nesting at a time,
# and transitions (tags, tags).
TagScores = tuple[Floats2d, Floats2d]
TaggerModel = Model[TaggerInput, TagScores]

_SHORT_FORM_TOKENS = 5
_SHORT_FORM_ENDS = frozenset(")];,")


def build_crf_tagger(
    tok2vec: Model[list[Doc], list[Floats2d]],
    encoder: Encoder | None = None,
    hidden_width: int = 64,
    nesting: int = 1,
) -> TaggerModel:
    """tok2vec → hints from known names → `encoder`, if any → hidden layer → tag scores.

    With `nesting` above 1, mentions may overlap that many deep.
    """
    make_module = partial(
        _Scorer,
        make_encoder=module_maker(encoder) if encoder else None,
        window=encoder.attrs["window"] if encoder else 0,
        encoder_widths=(encoder.get_dim("nI"), encoder.get_dim("nO")) if encoder else None,
        hidden_width=hidden_width,
        nesting=nesting,
    )
    model = torch_layer(
        "crf_tagger", make_module, _forward, init=_init, layers=[tok2vec], refs={"tok2vec": tok2vec}
    )
    model.attrs["nesting"] = nesting
    return model


def start_tagger(model: TaggerModel, docs: list[Doc], tags: int, gazetteer: Gazetteer) -> None:
    """Initialise a model for this many tags. `docs` is a sample."""
    model.initialize(X=(docs, []))
    width = model.get_ref("tok2vec").get_dim("nO")
    shim_of(model).build(input_width=width, tags=tags, gazetteer=gazetteer.to_dict())


def grow_tagger(model: TaggerModel, tags: int) -> None:
    """Add tags to a model that has weights. They are not predicted until they are trained."""
    shim = shim_of(model)
    if shim.is_built:
        old = shim.cfg["tags"]
        shim.grow(tags=tags)
        weights, biases = (
            part.data.unflatten(0, (tags, -1)) for part in shim.module.emit.parameters()
        )
        # Each starts as a less likely O, and so cannot win.
        weights[old:], biases[old:] = weights[0], biases[0] - 8


class _Scorer(TagScorer):
    """The module with its gazetteer, which is saved among the sizes."""

    def __init__(
        self, *, gazetteer: dict, encoder_widths: Any, input_width: int, **sizes: Any
    ) -> None:
        known = Gazetteer.from_dict(gazetteer)
        super().__init__(
            input_width=input_width,
            encoder_widths=encoder_widths or (input_width, input_width),
            match_rows=known.match_rows,
            count_width=known.count_width,
            **sizes,
        )
        self.gazetteer = known


def _init(model: TaggerModel, X: TaggerInput | None = None, Y: Any = None) -> None:
    model.get_ref("tok2vec").initialize(X=X[0] if X else None)


def _forward(model: TaggerModel, X: TaggerInput, is_train: bool) -> tuple[TagScores, Callable]:
    # `spacy debug model` passes bare documents.
    batch, chosen = X if isinstance(X, tuple) else (X, range(len(X)))
    vectors, backprop_vectors = model.get_ref("tok2vec")(batch, is_train)
    docs = [batch[index] for index in chosen]
    kept = {index: plain_tokens(batch[index]).kept for index in chosen}
    lengths = [len(tokens) for tokens in kept.values()]
    with running(model, is_train) as scorer:
        transitions = scorer.transitions
        emissions = transitions[:0]
        if chosen:
            rows = join_rows(model, [vectors[i][kept[i]] for i in chosen], requires_grad=is_train)
            arrays = _hints(docs, scorer.gazetteer)
            hints = Hints(*(torch.as_tensor(array, device=rows.device) for array in arrays))
            emissions = scorer(rows, lengths, hints)

    def backprop(d_scores: TagScores) -> TaggerInput:
        d_vectors: list[Any] = [model.ops.alloc2f(*array.shape) for array in vectors]
        if chosen:
            torch.autograd.backward([emissions, transitions], [xp2torch(d) for d in d_scores])
            for index, gradient in zip(chosen, split_rows(gradient_of(rows), lengths), strict=True):
                d_vectors[index][kept[index]] = gradient
        backprop_vectors(d_vectors)
        return X

    scores: Any = torch2xp(emissions.detach()), torch2xp(transitions.detach())
    return scores, backprop


def _hints(docs: list[Doc], gazetteer: Gazetteer) -> tuple[numpy.ndarray, ...]:
    """Give the arrays of `Hints`."""
    each = [plain_array(doc, [ORTH])[plain_tokens(doc).kept, 0] for doc in docs]
    lengths = numpy.array([len(orths) for orths in each])
    ends = lengths.cumsum().repeat(lengths)
    orths = numpy.concatenate(each)
    distinct, tokens = numpy.unique(orths, return_inverse=True)
    strings = docs[0].vocab.strings
    texts = [strings[orth] for orth in distinct.tolist()]
    words = Words.of(texts)
    same_stem = numpy.unique(words.hashes, return_inverse=True)[1]
    groups = numpy.unique(ends * len(texts) + same_stem[tokens], return_inverse=True)[1]

    definitions = numpy.full(len(tokens), -1)
    brackets = numpy.flatnonzero((orths == strings["("]) | (orths == strings["["]))
    firsts = ends - lengths.repeat(lengths)
    token_list = tokens.tolist()
    for bracket in reversed(brackets.tolist()):
        before = token_list[max(firsts[bracket], bracket - 12) : bracket]
        after = token_list[bracket + 1 : min(ends[bracket], bracket + 2 + _SHORT_FORM_TOKENS)]
        for place in _short_form([texts[t] for t in before], [texts[t] for t in after]):
            definitions[groups[bracket + 1 + place]] = bracket - 1
    matches = gazetteer.matches(words, tokens, ends)
    return matches, gazetteer.part_counts(words)[tokens], groups, definitions[groups]


def _short_form(before: list[str], after: list[str]) -> list[int]:
    """Give the tokens `after` a bracket that have capitals, if they abbreviate those `before`."""
    length = next((place for place, word in enumerate(after) if word in _SHORT_FORM_ENDS), 0)
    capitalised = [place for place in range(length) if after[place] != after[place].lower()]
    if capitalised and abbreviates("".join(after[:length]), " ".join(before), loosely=True):
        return capitalised
    return []
