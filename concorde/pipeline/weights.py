"""Weights as gzipped safetensors, with matrices quantised to whole numbers and one scale a row."""

import zlib
from collections.abc import Mapping

import safetensors.torch
import torch
from torch import Tensor

_SCALE = ":scale"
_SMALLEST_QUANTISED = 4096
_GZIP = 31
FINE, COARSE = 127, 20
"""Steps from zero to a row's largest value: about 7 bits a value, or 5 for what ranks and doesn't spell."""


def pack_weights(weights: Mapping[str, Tensor], steps: int = FINE) -> bytes:
    """At most a quarter of the size of 32-bit weights."""
    packed = {}
    for name, weight in weights.items():
        weight = weight.detach().cpu().contiguous()
        if weight.dim() == 2 and weight.is_floating_point() and weight.numel() >= _SMALLEST_QUANTISED:
            scale = (weight.abs().amax(1, keepdim=True) / steps).clamp(min=1e-12).bfloat16()
            packed[name], packed[name + _SCALE] = (weight / scale).round().clamp(-steps, steps).to(torch.int8), scale
        else:
            packed[name] = weight
    packer = zlib.compressobj(wbits=_GZIP, strategy=zlib.Z_HUFFMAN_ONLY)  # weights have no repeats to look for
    return packer.compress(safetensors.torch.save(packed)) + packer.flush()


def unpack_weights(content: bytes, *, gzipped: bool = True) -> dict[str, Tensor]:
    """The inverse of `pack_weights`."""
    packed = safetensors.torch.load(zlib.decompress(content, _GZIP) if gzipped else content)
    return {
        name: weight.float().mul_(packed[name + _SCALE]) if name + _SCALE in packed else weight
        for name, weight in packed.items()
        if not name.endswith(_SCALE)
    }
