"""Layers that infer in mixed precision, with their weights laid out once. In training they are torch's own.

On an x86 CPU they take oneDNN's kernels, by the operators that `torch.compile` emits: on AMD's processors those
multiply twice as fast as torch's default. A row's result doesn't depend on the rest of its batch.
"""

import ctypes
import os
import sys
from contextlib import nullcontext
from functools import cache
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from concorde.pipeline.devices import product_type

_HAS_ONEDNN = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith("AVX")
_LSTM_MODE, _USUAL_ROWS, _M_ARENA_MAX = 2, 256, -8
# oneDNN and torch's wrapper of it each keep the code of 1,024 shapes, which comes to hundreds of megabytes.
for _name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_name, "96")


def release_memory() -> None:
    """Give freed pages back. oneDNN's cache leaves small blocks all over glibc's heap, which then never shrinks."""
    _ask_glibc("malloc_trim", 0)


def share_heap() -> None:
    """Let threads that start from now on fill the gaps that loading left in glibc's heap, and not grow their own."""
    _ask_glibc("mallopt", _M_ARENA_MAX, 1)


def _ask_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)


def _takes_onednn(states: Tensor) -> bool:
    return _HAS_ONEDNN and states.is_cpu


@cache
def _padding(rows: int) -> int:
    """oneDNN compiles and keeps a megabyte of code for each new shape, so rows are padded to one of a few numbers."""
    return -rows % (1 << max(3, rows.bit_length() - 2))


class LaidOut(NamedTuple):
    """A linear layer's weight and bias, as the device multiplies them quickest."""

    weight: Tensor
    bias: Tensor

    @classmethod
    def of(cls, weight: Tensor, bias: Tensor) -> Self:
        """From [outputs, inputs] and [outputs]."""
        weight, bias = (one.to(product_type(one.device)) for one in (weight, bias))
        return cls(
            torch.ops.mkldnn._reorder_linear_weight(weight, _USUAL_ROWS) if _takes_onednn(bias) else weight, bias
        )

    def times(self, states: Tensor) -> Tensor:
        """[..., inputs] to [..., outputs], in 32 bits."""
        if not _takes_onednn(states):
            return functional.linear(states.to(self.bias.dtype), *self).float()
        rows = states.numel() // (width := states.shape[-1])
        padded = torch.zeros(rows + _padding(rows), width, dtype=self.bias.dtype)
        padded[:rows] = states.reshape(rows, width)
        result: Tensor = torch.ops.mkldnn._linear_pointwise.default(padded, *self, "none", [], "")
        return result[:rows].float().view(*states.shape[:-1], -1)


class Product:
    """`torch.nn.functional.linear`, for one pair of a weight and a bias."""

    _laid_out: LaidOut | None = None

    def __call__(self, states: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        """[..., inputs] to [..., outputs]."""
        if not torch.is_inference_mode_enabled():
            self._laid_out = None  # training is about to change the weights
            return functional.linear(states, weight, bias)
        self._laid_out = self._laid_out or LaidOut.of(weight, bias)
        return self._laid_out.times(states)


class Linear(nn.Linear):
    """`torch.nn.Linear`."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs)
        self._product = Product()

    def forward(self, states: Tensor) -> Tensor:
        """[..., inputs] to [..., outputs]."""
        return self._product(states, self.weight, self.bias)


class Lstm(nn.LSTM):
    """`torch.nn.LSTM`, of one layer in one direction."""

    _laid_out: list[Tensor] | None = None

    def forward(self, states: Any, start: Any = None) -> Any:
        """[steps, rows, inputs] to the outputs, and the two last states."""
        if not torch.is_inference_mode_enabled():
            self._laid_out = None
            return self._train(states, start)
        kind = product_type(states.device)
        if _takes_onednn(states):
            output, *ends = self._by_onednn(states.to(kind), start)
        else:
            with torch.autocast("cuda", kind) if states.is_cuda else nullcontext():
                output, ends = super().forward(states, start)
        return output.float(), tuple(end.float() for end in ends)

    def _train(self, states: Tensor, start: Any) -> Any:
        if start is not None or not states.is_cpu:
            return super().forward(states, start)
        rows = states.shape[1]
        output, ends = super().forward(functional.pad(states, (0, 0, 0, _padding(rows))))
        return output[:, :rows], tuple(end[:, :rows] for end in ends)

    def _by_onednn(self, states: Tensor, start: Any) -> tuple[Tensor, Tensor, Tensor]:
        size, zeros = self.hidden_size, states.new_zeros(1, states.shape[1], self.hidden_size)
        if self._laid_out is None:
            first, second, *biases = (one.to(states.dtype) for one in self.parameters())
            lay_out = torch.ops.mkldnn._reorder_mkldnn_rnn_layer_weight
            self._laid_out = [*lay_out(first, second, size, False, True, False, list(states.shape)), *biases]
        begin = [one.to(states.dtype) for one in start] if start else [zeros, zeros]
        output, hidden, cell, _ = torch.ops.aten.mkldnn_rnn_layer.default(
            states.contiguous(), *self._laid_out, *begin, False, [], _LSTM_MODE, size, 1, True, False, False, False
        )
        return output, hidden.view_as(zeros), cell.view_as(zeros)
