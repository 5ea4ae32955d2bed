"""Layers that take oneDNN's kernels for inference on an x86 CPU, and are torch's own everywhere else.

On AMD's processors oneDNN multiplies twice as fast as torch's default, and an LSTM spends most of a short sentence's
time on laying out its weights, which here is done once. The operators are those that `torch.compile` emits.
"""

import ctypes
import sys
from typing import Any

import torch
from torch import Tensor, nn

_HAS_ONEDNN = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith("AVX")
_LEAST_WORK = 3_000_000
_LSTM_MODE = 2


def release_memory() -> None:
    """Give freed pages back. oneDNN's cache leaves small blocks all over glibc's heap, which then never shrinks."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _applies(states: Tensor) -> bool:
    return _HAS_ONEDNN and states.is_cpu and torch.is_inference_mode_enabled()


def _padding(rows: int) -> int:
    """oneDNN compiles and keeps a megabyte of code for each new shape, so rows are padded to one of a few numbers."""
    return -rows % (1 << max(3, rows.bit_length() - 4))


def linear(states: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """`torch.nn.functional.linear`."""
    rows = states.numel() // states.shape[-1]
    if not _applies(states) or rows * weight.numel() < _LEAST_WORK:
        return nn.functional.linear(states, weight, bias)
    padded = nn.functional.pad(states.reshape(rows, -1), (0, 0, 0, _padding(rows)))
    result: Tensor = torch.ops.mkldnn._linear_pointwise(padded, weight, bias, "none", [], "")
    return result[:rows].view(*states.shape[:-1], -1)


class Linear(nn.Linear):
    """`torch.nn.Linear`."""

    def forward(self, states: Tensor) -> Tensor:
        """[..., inputs] to [..., outputs]."""
        return linear(states, self.weight, self.bias)


class Lstm(nn.LSTM):
    """`torch.nn.LSTM`, of one layer in one direction."""

    _laid_out: list[Tensor] | None = None

    def forward(self, states: Any, start: Any = None) -> Any:
        """[steps, rows, inputs] to the outputs, and the two last states."""
        if not _applies(states):
            self._laid_out = None  # training is about to change the weights
            if start is not None or not states.is_cpu:
                return super().forward(states, start)
            rows = states.shape[1]
            output, ends = super().forward(nn.functional.pad(states, (0, 0, 0, _padding(rows))))
            return output[:, :rows], tuple(end[:, :rows] for end in ends)
        size, (first, second, *biases) = self.hidden_size, self.parameters()
        if self._laid_out is None:
            lay_out = torch.ops.mkldnn._reorder_mkldnn_rnn_layer_weight
            self._laid_out = lay_out(first, second, size, False, True, False, list(states.shape))
        zeros = states.new_zeros(1, states.shape[1], size)
        tensors = states.contiguous(), *self._laid_out, *biases, *(start or (zeros, zeros))
        output, hidden, cell, _ = torch.ops.aten.mkldnn_rnn_layer.default(
            *tensors, False, [], _LSTM_MODE, size, 1, True, False, False, False
        )
        return output, (hidden.view_as(zeros), cell.view_as(zeros))
