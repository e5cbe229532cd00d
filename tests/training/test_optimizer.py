import pytest
import torch

from spacy_relext.training.optimizer import make_adam, warmup_and_decay


def test_it_steps_as_pytorchs_adamw_with_gradients_clipped_as_one_vector():
    torch.manual_seed(0)
    ours = {(0, "matrix"): torch.randn(3, 4), (0, "scalar"): torch.randn(())}
    theirs = [torch.nn.Parameter(weights.clone()) for weights in ours.values()]
    optimizer = make_adam(0.2, beta1=0.1, beta2=0.9, weight_decay=0.1, grad_clip=5.0)
    reference = torch.optim.AdamW(theirs, lr=0.1, betas=(0.1, 0.9), weight_decay=0.1)
    for size in (0.1, 100.0, 1.0):
        for weights in theirs:
            weights.grad = size * torch.randn_like(weights)
        optimizer.step_together(ours, [weights.grad.clone() for weights in theirs], scale=0.5)
        torch.nn.utils.clip_grad_norm_(theirs, 5.0)
        reference.step()
    torch.testing.assert_close(list(ours.values()), [weights.data for weights in theirs])


def test_the_rate_rises_to_its_peak_and_falls_without_reaching_zero():
    rates = list(warmup_and_decay(1.0, steps=6, warmup=1 / 3))
    assert rates == pytest.approx([0.5, 1.0, 1.0, 0.75, 0.5, 0.25])
