"""Poisons what a kernel gets from `empty`, which may else still hold the right result of an earlier case."""

from __future__ import annotations

import functools
import sys
from typing import Any, Callable

import numpy as np

from grite_tensors import Tensor


class Poison:
    """Wraps the allocators of NumPy and torch. Only calls from the file at `path` are affected."""

    def __init__(self, path: str) -> None:
        self._path = path
        # What the judge put into the outputs of the case in hand.
        self.outputs: list[Tensor] = []

    def install(self) -> None:
        for name in ("empty", "empty_like"):
            self._wrap(np, name, self._fill_array)
        torch = sys.modules.get("torch")
        if torch is not None:
            for owner, name in ((torch, "empty"), (torch, "empty_like"), (torch.Tensor, "new_empty")):
                self._wrap(owner, name, self._fill_tensor)

    def _wrap(self, owner: Any, name: str, fill: Callable[[Any], None]) -> None:
        allocate = getattr(owner, name)

        @functools.wraps(allocate)
        def poisoned(*args: Any, **kwargs: Any) -> Any:
            result = allocate(*args, **kwargs)
            if self.outputs and sys._getframe(1).f_code.co_filename == self._path:
                fill(result)
            return result

        setattr(owner, name, poisoned)

    def _filling(self, dtype: str) -> Any:
        """An array of one element, if an output has this dtype."""
        return next((first for first in map(Tensor.first, self.outputs) if first.dtype.name == dtype), None)

    def _fill_array(self, array: Any) -> None:
        filling = self._filling(array.dtype.name)
        if filling is not None:
            array[...] = filling.reshape(())
        elif array.dtype.kind == "f":
            array[...] = np.nan

    def _fill_tensor(self, tensor: Any) -> None:
        filling = self._filling(str(tensor.dtype).rpartition(".")[2])
        if filling is not None:
            # By its bits: a conversion would quiet the signalling NaN.
            integer = f"int{8 * filling.itemsize}"
            bits = int(filling.view(integer)[0])
            tensor.detach().view(getattr(sys.modules["torch"], integer)).fill_(bits)
        elif tensor.is_floating_point():
            tensor.detach().fill_(float("nan"))
