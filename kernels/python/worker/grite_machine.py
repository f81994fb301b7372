"""What a kernel needs of the machine: libraries and a GPU."""

from __future__ import annotations

import ctypes
import importlib
import os
import platform
import sys
from typing import Collection

from grite_link import Missing

# Files guard the import of these, and then raise or fall back on other code. Neither may become a verdict.
_LIBRARIES = ("numpy", "torch", "triton", "cupy", "jax", "numba", "ml_dtypes")


def missing_modules(names: Collection[str]) -> Missing:
    return Missing(f"the kernel needs {' and '.join(names)}, which {sys.executable} lacks",
                   "install what is missing, or set GRITE_PYTHON to a Python that has it")


def missing_gpu() -> Missing:
    torch = sys.modules.get("torch")
    if torch is not None and not (torch.version.cuda or torch.version.hip):
        return Missing(f"the kernel needs a GPU, and the torch of {sys.executable} is built without CUDA",
                       "on a machine with a GPU, set GRITE_PYTHON to a Python whose torch has CUDA")
    return Missing("the kernel needs a GPU, and none is visible",
                   "run it on a machine with one, without --backend cpu; check CUDA_VISIBLE_DEVICES")


def card() -> str | None:
    """The name of the GPU that the kernel would get."""
    torch = sys.modules.get("torch")
    if torch is not None:
        return str(torch.cuda.get_device_name()) if torch.cuda.is_available() else None
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    name = ctypes.create_string_buffer(256)
    if driver.cuInit(0) != 0 or driver.cuDeviceGetName(name, len(name), 0) != 0:
        return None
    return name.value.decode()


def _import_libraries(names: list[str]) -> None:
    absent = []
    for name in names:
        try:
            importlib.import_module(name)
        except Exception as error:
            if not isinstance(error, ModuleNotFoundError) or error.name != name:
                raise Missing(f"{sys.executable} cannot import {name}: {error}",
                              "install it again, or set GRITE_PYTHON to another Python") from error
            absent.append(name)
    if absent:
        raise missing_modules(absent)


def prepare(imports: Collection[str], needs_gpu: bool, mentions_cuda: bool) -> str:
    """Imports the libraries among `imports`, and starts the GPU. Returns their versions and its name."""
    names = [name for name in _LIBRARIES if name in imports or name == "numpy"]
    _import_libraries(names)
    parts = [f"Python {platform.python_version()}"]
    parts += [f"{name} {getattr(sys.modules[name], '__version__', '')}" for name in names]
    is_interpreted = os.environ.get("TRITON_INTERPRET") == "1"
    needs_gpu = needs_gpu or "cupy" in imports or ("triton" in imports and not is_interpreted)
    name = card() if needs_gpu or mentions_cuda else None
    if name is None and needs_gpu:
        raise missing_gpu()
    if name is not None and "torch" in names:
        try:
            sys.modules["torch"].zeros(1, device="cuda").cpu()
        except RuntimeError as error:
            raise Missing(f"torch cannot use the {name}: {error}", "see `nvidia-smi`") from error
    return ", ".join(parts + [name] if name else parts)
