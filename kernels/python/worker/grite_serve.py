"""Runs one kernel's cases. It is given their inputs, and never what their outputs should be."""

from __future__ import annotations

import os
from typing import Any

import grite_machine
from grite_blame import blame
from grite_kernel import Kernel
from grite_link import Job, Link, Missing, Trap
from grite_watch import watch


class Server:
    """`setup` and a job's note are written by kernels/python/python_backend.cpp."""

    def __init__(self, setup: dict[str, Any]) -> None:
        self._setup = setup
        source: str = setup["source"]
        self._kernel = Kernel(setup["name"], setup["path"], source)
        imports = self._kernel.imports
        self._device = grite_machine.prepare(imports, setup["needs_gpu"], "cuda" in source)
        from grite_poison import Poison  # Only now is NumPy known to be there.
        self._poison = Poison(setup["path"])
        # Compilers of Python know the allocators by their identity.
        if "numba" not in imports and not any(word in source for word in ("torch.compile", "torch.jit")):
            self._poison.install()

    def load(self, job: Job) -> None:
        if self._kernel.run is None or (job.note.get("fresh") and not job.follows_rehearsal):
            self._poison.outputs = []
            self._kernel.load()

    def describe(self, buffer: memoryview) -> None:
        text = self._device.encode()[:len(buffer)]
        buffer[:len(text)] = text

    def run(self, job: Job) -> None:
        from grite_tensors import Inputs, Tensor, store_results
        inputs = Inputs()
        inputs.dtype, inputs.dims = job.note["dtype"], job.note["dims"]
        has_bfloat16 = "ml_dtypes" in self._kernel.imports
        given, outputs = [], []
        for spec, shape, buffer in zip(self._setup["tensors"], job.note["shapes"], job.buffers):
            tensor = Tensor(spec["name"], spec["element"] or inputs.dtype, shape, buffer, has_bfloat16)
            if spec["output"]:
                outputs.append(tensor)
            else:
                array = tensor.load()
                given.append((tensor, array))
                inputs[tensor.name] = array.view()
        self._poison.outputs = outputs
        store_results(self._kernel.run(inputs), outputs)
        for tensor, array in given:
            tensor.store(array)


def serve(setup: dict[str, Any]) -> None:
    link = Link()
    watch(link, setup["path"])
    server = None
    while (job := link.next()) is not None:
        is_loading = True
        try:
            server = server or Server(setup)
            server.load(job)
            is_loading = False
            if "shapes" in job.note:
                server.run(job)
            else:
                server.describe(job.buffers[0])
        except BaseException as error:
            is_ours = isinstance(error, (Trap, Missing))
            cause = error if is_ours else blame(error, setup["path"], setup["name"], is_loading)
            if isinstance(cause, Missing):
                link.fail(cause)
            assert isinstance(cause, Trap)
            link.finish(cause)
        else:
            link.finish()
    os._exit(0)
