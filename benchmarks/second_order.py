"""Time factorised second-order scoring against the paper's batched form, on the same weights."""

import argparse
from collections.abc import Iterator

import spacy
import torch
from common import cdr, cpu_seconds, print_table
from torch import Tensor

from spacy_relext.ml.layers.pair_batches import make_batch
from spacy_relext.ml.nn.higher_order import HigherOrder
from spacy_relext.ml.nn.pairs import PairBatch, mean_over
from spacy_relext.relations.candidates import WindowProposer
from spacy_relext.relations.label_scheme import LabelScheme
from spacy_relext.relations.token_layout import lay_out

WIDTH = 96


def factorised(scorer: HigherOrder, tokens: Tensor, batch: PairBatch) -> Tensor:
    by_token = batch.by_token()
    return scorer(tokens, mean_over(by_token.covers, tokens), by_token).scores[0]


def batched(scorer: HigherOrder, tokens: Tensor, batch: PairBatch) -> Tensor:
    """For each pair and label, the product of two masked token-by-token matrices of exp(B)."""
    bilinear = scorer.bilinear
    hops = bilinear.from_heads(bilinear.head(tokens), bilinear.tail(tokens))[0].movedim(1, 0).exp()
    head, tail = (batch.inside[0, entities[0]][:, None] for entities in (batch.heads, batch.tails))
    context = ~(head | tail)
    leaving = hops * (head[..., None] & context[..., None, :])
    arriving = hops * (context[..., None] & tail[..., None, :])
    return (leaving @ arriving).sum((-2, -1)).log()


def rows(device: torch.device, abstracts: int) -> Iterator[tuple[object, ...]]:
    nlp, records = spacy.blank("en"), cdr("test")[:abstracts]
    scheme, inputs = LabelScheme().extended(records), []
    for record in records:
        doc = nlp.make_doc(record.text)
        layout = lay_out(doc, record.entities or [], scheme.type_numbers)
        for window in WindowProposer()(layout, scheme):
            tokens = torch.randn(1, window.end - window.start, WIDTH, device=device)
            inputs.append((tokens, make_batch([window], [0], device)))
    for labels in (1, 8):
        sizes = {"input_width": WIDTH, "width": WIDTH, "order": 2, "latent_types": 0}
        scorer = HigherOrder(labels=labels, **sizes).to(device).eval()
        gap = max((factorised(scorer, *x) - batched(scorer, *x)).abs().max() for x in inputs)
        ours, paper = (
            cpu_seconds(lambda f, s: [f(s, *x).sum().item() for x in inputs], form, scorer)
            * (1000 / len(inputs))
            for form in (factorised, batched)
        )
        yield labels, f"{ours:.2f} ms", f"{paper:.2f} ms", f"{paper / ours:.1f}x", f"{gap:.0e}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--abstracts", type=int, default=100)
    parser.add_argument("--device", type=torch.device, default="cpu")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    with torch.no_grad():
        header = ["Labels", "Factorised", "Batched", "Ratio", "Largest difference"]
        print_table(header, rows(arguments.device, arguments.abstracts))


if __name__ == "__main__":
    main()
