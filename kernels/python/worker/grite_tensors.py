"""A job's buffers as the arrays that `run` takes and returns."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any, Dict, Mapping

import numpy as np

from grite_link import Fault, Trap

if TYPE_CHECKING:
    Array = np.ndarray[Any, np.dtype[Any]]

# How each element lies in a buffer.
_STORED = {"f32": "float32", "f16": "float16", "bf16": "uint16", "f64": "float64",
           "i32": "int32", "u32": "uint32", "i64": "int64", "u8": "uint8"}


class Inputs(Dict[str, Any]):
    """The arrays by name, with the dtype under test and the op's dims."""

    dtype: str
    dims: dict[str, int]


def _widened(bits: Array) -> Array:
    return (bits.astype(np.uint32) << np.uint32(16)).view(np.float32)


def _rounded(values: Array) -> Array:
    """The bits of the nearest bf16, ties to even."""
    bits = np.ascontiguousarray(values).view(np.uint32)
    upper = bits >> np.uint32(16)
    nearest = (bits + np.uint32(0x7FFF) + (upper & np.uint32(1))) >> np.uint32(16)
    nan = np.where(upper & np.uint32(0x7F), upper, upper | np.uint32(0x40))
    return np.where(np.isnan(values), nan, nearest).astype(np.uint16)


def _as_array(value: Any) -> Array | None:
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(value, torch.Tensor):
        value = value.detach().cpu()
        value = (value.float() if value.dtype == torch.bfloat16 else value).numpy()
    elif hasattr(value, "__cuda_array_interface__") and hasattr(value, "get"):
        value = value.get()
    return np.asarray(value) if hasattr(value, "__array__") else None


class Tensor:
    """NumPy has no bf16, so a kernel sees one as float32, unless it `has_bfloat16` from ml_dtypes."""

    def __init__(self, name: str, element: str, shape: list[int], buffer: memoryview, has_bfloat16: bool):
        self.name = name
        self._is_bf16 = element == "bf16"
        self._has_bfloat16 = has_bfloat16
        self._stored: Array = np.frombuffer(buffer, _STORED[element]).reshape(shape)

    def _decoded(self, stored: Array) -> Array:
        if not self._is_bf16:
            return stored.copy()
        if self._has_bfloat16:
            return stored.copy().view(np.dtype(sys.modules["ml_dtypes"].bfloat16))
        return _widened(stored)

    def load(self) -> Array:
        return self._decoded(self._stored)

    def first(self) -> Array:
        return self._decoded(self._stored.reshape(-1)[:1])

    def store(self, values: Array) -> None:
        if self._is_bf16:
            values = _rounded(values) if values.dtype == np.float32 else values.view(np.uint16)
        self._stored[...] = values

    def store_result(self, value: Any) -> None:
        array = _as_array(value)
        if array is None:
            what = "None" if value is None else f"a {type(value).__name__}"
            raise Trap(Fault.MISMATCH, f"run returned {what} for {self.name}, which should be an array")
        if array.shape != self._stored.shape:
            raise Trap(Fault.MISMATCH,
                       f"{self.name} has the shape {array.shape}, but should have {self._stored.shape}")
        if array.dtype != self._stored.dtype or self._is_bf16:
            allowed = ("float32", "bfloat16") if self._is_bf16 else (self._stored.dtype.name,)
            if array.dtype.name not in allowed:
                raise Trap(Fault.MISMATCH,
                           f"{self.name} has the dtype {array.dtype}, but should have {' or '.join(allowed)}")
        self.store(array)


def store_results(result: Any, outputs: list[Tensor]) -> None:
    """`result` is one array, a tuple in the order of the op's outputs, or a dict by their names."""
    names = [tensor.name for tensor in outputs]
    if isinstance(result, Mapping):
        if set(result) != set(names):
            raise Trap(Fault.MISMATCH, f"run returned the keys {list(result)}, but the outputs are {names}")
        result = [result[name] for name in names]
    elif not isinstance(result, (tuple, list)):
        result = [result]
    if len(result) != len(names):
        raise Trap(Fault.MISMATCH, f"run returned {len(result)} values, but the outputs are {names}")
    for tensor, value in zip(outputs, result):
        tensor.store_result(value)
