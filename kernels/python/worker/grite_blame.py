"""What an exception from a kernel means."""

from __future__ import annotations

import linecache
import sys
import traceback
from typing import Iterator

import grite_machine
from grite_link import Fault, Missing, Trap

_COMPILE_ERRORS = {
    "CompilationError", "OutOfResources", "PTXASError",  # Triton
    "BackendCompilerFailed", "InductorError",  # torch.compile
    "CompileException",  # CuPy
    "TypingError",  # Numba
}
_CUDA_FAULTS = {"illegal memory access": Fault.OUT_OF_BOUNDS, "misaligned address": Fault.MISALIGNED}
_CUDA_MARKS = ("CUDA error", "[CUDA]", "CUDA_ERROR", "cudaError")
_MOST_CHARACTERS = 900


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(16):
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def _is_compile_error(error: BaseException) -> bool:
    if any(kind.__name__ in _COMPILE_ERRORS for kind in type(error).__mro__):
        return True
    frames = traceback.walk_tb(error.__traceback__)
    return any("/triton/compiler/" in frame.f_code.co_filename for frame, _ in frames)


def _lack_behind(error: BaseException) -> Missing | None:
    if isinstance(error, ModuleNotFoundError) and error.name and "." not in error.name:
        return grite_machine.missing_modules([error.name])
    text = str(error).lower()
    if type(error).__name__ == "OutOfMemoryError":
        return Missing("the GPU is out of memory", "see what else uses it with `nvidia-smi`")
    frames = traceback.walk_tb(error.__traceback__)
    if "failed to find c compiler" in text or any(
            frame.f_code.co_filename.endswith("/triton/runtime/build.py") for frame, _ in frames):
        return Missing(f"Triton cannot build its launcher: {error}",
                       "install a C compiler and Python's headers")
    if "torch" in sys.modules and any(word in text for word in ("cuda", "nvidia", "gpu")):
        return grite_machine.missing_gpu() if grite_machine.card() is None else None
    return None


def _line_in_triton_function(error: BaseException, path: str) -> int:
    """Triton counts lines from the `def` of the function that it was compiling."""
    source, node = getattr(error, "src", None), getattr(error, "node", None)
    if not isinstance(source, str) or not hasattr(node, "lineno"):
        return 0
    head = source.partition("\n")[0].strip()
    starts = [i for i, line in enumerate(linecache.getlines(path)) if line.strip() == head]
    return starts[0] + int(getattr(node, "lineno")) if starts else 0


def _line(error: BaseException, path: str) -> int:
    if isinstance(error, SyntaxError) and error.filename == path:
        return error.lineno or 0
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__)
             if frame.f_code.co_filename == path]
    lines += filter(None, (_line_in_triton_function(cause, path) for cause in _causes(error)))
    return lines[-1] if lines else 0


def _summary(error: BaseException) -> str:
    if hasattr(error, "src") and hasattr(error, "node"):  # Triton quotes the source, and wraps the cause.
        *_, error = _causes(error)
    text = error.msg if isinstance(error, SyntaxError) else getattr(error, "error_message", None) or error
    return f"{type(error).__name__}: {str(text).strip()[:_MOST_CHARACTERS]}".rstrip(": ")


def blame(error: BaseException, path: str, name: str, is_loading: bool = False) -> Trap | Missing:
    """For what the kernel's file, `name` at `path`, raised."""
    lack = _lack_behind(error)
    if lack is not None:
        return lack
    line = _line(error, path)
    quote = f"\n{line} | {linecache.getline(path, line).strip()[:200]}" if line else ""
    text = str(error)
    spoils_context = any(mark in text for mark in _CUDA_MARKS)
    if is_loading or (_is_compile_error(error) and not spoils_context):
        place = f"{name}:{line}" if line else name
        return Trap(Fault.COMPILE_ERROR, f"{place}: error: {_summary(error)}{quote}", line, spoils_context)
    fault = Fault.OUT_OF_BOUNDS if isinstance(error, IndexError) else Fault.MISMATCH
    fault = next((found for words, found in _CUDA_FAULTS.items() if words in text), fault)
    summary = _summary(error).partition("\n")[0] if spoils_context else _summary(error)
    return Trap(fault, f"the kernel raised {summary}{quote}", line, spoils_context)
