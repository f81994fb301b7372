"""Looks at the main thread's stack, to tell a compiler at work from a kernel that hangs."""

from __future__ import annotations

import signal
import sys
import threading
from types import FrameType
from typing import Iterator

from grite_link import Fault, Link, Phase, Trap

_SECONDS_BETWEEN_LOOKS = 0.05
# Parts of `FILE:FUNCTION`.
_LOADERS = ("<frozen importlib._bootstrap", "/torch/cuda/__init__.py:_lazy_init", "grite_machine:")
_COMPILERS = (
    "/triton/compiler/",
    "/triton/runtime/build.py",
    "/triton/runtime/jit.py:_do_compile",
    "/triton/runtime/autotuner.py:_bench",
    "/torch/_dynamo/convert_frame.py",
    "/torch/_inductor/compile_fx.py",
    "/torch/utils/cpp_extension.py",
    "/cupy/cuda/compiler.py",
    "/numba/core/compiler",
    "/jax/_src/compiler.py",
)


def _frames(thread: int) -> Iterator[FrameType]:
    """The innermost first."""
    frame = sys._current_frames().get(thread)
    while frame is not None:
        yield frame
        frame = frame.f_back


def _phase(thread: int) -> Phase:
    places = "\n".join(f"{frame.f_code.co_filename}:{frame.f_code.co_name}" for frame in _frames(thread))
    if any(part in places for part in _LOADERS):
        return Phase.LOADING
    return Phase.COMPILING if any(part in places for part in _COMPILERS) else Phase.RUNNING


def watch(link: Link, path: str) -> None:
    """Call it from the main thread, before there is any other. The judge sends SIGXCPU at the deadline."""
    main = threading.get_ident()
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGXCPU])

    def look() -> None:
        while signal.sigtimedwait([signal.SIGXCPU], _SECONDS_BETWEEN_LOOKS) is None:
            link.enter(_phase(main))
        line = next((frame.f_lineno for frame in _frames(main) if frame.f_code.co_filename == path), 0)
        doing = "running" if _phase(main) == Phase.RUNNING else "compiling or importing"
        place = f", on line {line}" if line else ""
        link.finish(Trap(Fault.HANG, f"the kernel was still {doing} at its deadline{place}", line or 0, True))

    threading.Thread(target=look, daemon=True).start()
