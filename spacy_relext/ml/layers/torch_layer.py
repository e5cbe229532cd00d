"""PyTorch modules as Thinc layers.

Thinc's own wrapper needs its module before the data is seen, pickles the weights, and passes
on neither the dropout rate nor weight averages.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import safetensors.torch
import srsly
import torch
from thinc.api import Model, Optimizer, Shim, get_torch_default_device, torch2xp, xp2torch
from thinc.types import Floats2d
from torch import Tensor, nn

from ...records.errors import RelextError
from .threads import few_threads, with_few_threads


class TorchShim(Shim):
    """Holds a module that is built late, from `sizes` that are saved with its weights."""

    def __init__(self, make_module: Callable[..., nn.Module], rate_scale: float = 1.0) -> None:
        super().__init__(None)
        self.make_module = make_module
        self.rate_scale = rate_scale

    @property
    def is_built(self) -> bool:
        return self._model is not None

    @property
    def module(self) -> Any:
        if self._model is None:
            raise RelextError("The model has no weights: train it, or load a trained pipeline.")
        return self._model

    @property
    def device(self) -> torch.device:
        return next(self.module.parameters()).device

    def build(self, **sizes: Any) -> None:
        """Make a fresh module. `sizes` are plain values."""
        self.cfg = sizes
        self._model = self.make_module(**sizes).to(get_torch_default_device())

    def grow(self, **sizes: Any) -> None:
        """Rebuild with larger sizes, keeping the old weights in the first rows and columns."""
        old_state = self.module.state_dict()
        self.build(**self.cfg | sizes)
        for name, weights in self.module.state_dict().items():
            weights[tuple(map(slice, old_state[name].shape))] = old_state[name]

    @contextmanager
    def running(self, is_train: bool, dropout: float) -> Iterator[Any]:
        """Give the module, set up to train or to predict."""
        module = self.module
        if module.training != is_train:
            module.train(is_train)
        if is_train:
            for part in module.modules():
                if isinstance(part, nn.Dropout):
                    part.p = dropout
        with torch.set_grad_enabled(is_train):
            yield module

    @few_threads()
    def finish_update(self, optimizer: Optimizer) -> None:
        weights = {key: value for key, value in self._parameters() if value.grad is not None}
        if hasattr(optimizer, "step_together"):
            gradients = [value.grad for value in weights.values()]
            optimizer.step_together(weights, gradients, self.rate_scale)
        else:
            for key, value in weights.items():
                arrays: Any = torch2xp(value.data), torch2xp(value.grad)
                updated, _ = optimizer(key, *arrays, lr_scale=self.rate_scale)
                value.data = xp2torch(updated)
        for value in weights.values():
            value.grad = None

    @contextmanager
    def use_params(self, params: dict[tuple[int, str], Any]) -> Iterator[None]:
        swapped = [(key, value, value.data) for key, value in self._parameters() if key in params]
        for key, value, _ in swapped:
            value.data = xp2torch(params[key])
        try:
            yield
        finally:
            for _, value, original in swapped:
                value.data = original

    def copy(self) -> TorchShim:
        # The copy needs an id of its own, or the two would share the optimizer's state.
        return type(self)(self.make_module, self.rate_scale).from_bytes(self.to_bytes())

    def to_device(self, device_type: str, device_id: int) -> None:
        if self.is_built:
            self.module.to("cpu" if device_type == "cpu" else f"cuda:{device_id}")

    def to_bytes(self) -> bytes:
        if not self.is_built:
            return b""
        state = {name: value.cpu().contiguous() for name, value in self.module.state_dict().items()}
        return srsly.msgpack_dumps({"sizes": self.cfg, "weights": safetensors.torch.save(state)})

    def from_bytes(self, data: bytes) -> TorchShim:
        if data:
            saved = srsly.msgpack_loads(data)
            self.build(**saved["sizes"])
            self.module.load_state_dict(safetensors.torch.load(saved["weights"]))
        return self

    def __getstate__(self) -> dict[str, Any]:
        # Sent as tensors, each weight would take a worker process a file descriptor.
        return vars(self) | {"_model": self.to_bytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _model=None)
        self.from_bytes(state["_model"])

    def _parameters(self) -> list[tuple[tuple[int, str], Any]]:
        named = self.module.named_parameters() if self.is_built else ()
        return [((self.id, name), value) for name, value in named]


def torch_layer(
    name: str,
    make_module: Callable[..., nn.Module],
    forward: Callable[..., Any],
    *,
    rate_scale: float = 1.0,
    **model_options: Any,
) -> Model:
    """Make a Thinc layer around a module. Its `init` should call `shim_of(model).build`."""
    attrs = {"dropout_rate": 0.0, **model_options.pop("attrs", {})}
    shims: list[Shim] = [TorchShim(make_module, rate_scale)]
    return Model(
        name, partial(with_few_threads, forward), shims=shims, attrs=attrs, **model_options
    )


def shim_of(model: Model) -> TorchShim:
    shim = model.shims[0]
    assert isinstance(shim, TorchShim)
    return shim


def running(model: Model, is_train: bool) -> Any:
    """A context that gives a layer's module, with its own dropout rate or else training's."""
    own = model.attrs.get("own_dropout")
    return shim_of(model).running(is_train, model.attrs["dropout_rate"] if own is None else own)


def join_rows(model: Model, arrays: Sequence[Floats2d], requires_grad: bool = False) -> Tensor:
    """Put several documents' rows into one tensor, on the device that they are on."""
    return xp2torch(model.ops.xp.concatenate(arrays), requires_grad=requires_grad)


def split_rows(rows: Tensor, lengths: Sequence[int]) -> list[Floats2d]:
    """Cut a tensor into one array a document, without copying."""
    array: Any = torch2xp(rows.detach().contiguous())
    start, arrays = 0, []
    for length in lengths:
        arrays.append(array[start : start + length])
        start += length
    return arrays


def gradient_of(rows: Tensor) -> Tensor:
    """The gradient that reached an input, or zeros if nothing depended on it."""
    return torch.zeros_like(rows) if rows.grad is None else rows.grad
