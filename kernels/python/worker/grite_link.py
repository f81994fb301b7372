"""The worker's line to its judge. kernels/backend/wire.h defines what is said on it."""

from __future__ import annotations

import enum
import json
import mmap
import os
import resource
import struct
import threading
from typing import Any, NamedTuple, NoReturn

_REQUEST = struct.Struct("=10Q")
_REPLY = struct.Struct("=BBxxi1536s256s")
_ALIGNMENT = 64


class Answer(enum.IntEnum):
    READY = 0
    DONE = 1
    TRAPPED = 2
    TRAPPED_AND_ENDED = 3
    FAILED = 4
    PHASE = 5


class Phase(enum.IntEnum):
    RUNNING = 0
    COMPILING = 1
    LOADING = 2


class Fault(enum.IntEnum):
    MISMATCH = 0
    OUT_OF_BOUNDS = 1
    MISALIGNED = 5
    HANG = 6
    COMPILE_ERROR = 7


class Trap(Exception):
    """The kernel is at fault. After a fatal trap, this process can run no further case."""

    def __init__(self, fault: Fault, message: str, line: int = 0, fatal: bool = False) -> None:
        super().__init__(message)
        self.fault = fault
        self.line = line
        self.fatal = fatal


class Missing(Exception):
    """The machine lacks something, so there is no verdict."""

    def __init__(self, message: str, hint: str) -> None:
        super().__init__(message)
        self.hint = hint


class Job(NamedTuple):
    note: dict[str, Any]
    buffers: list[memoryview]
    follows_rehearsal: bool


def _aligned(size: int) -> int:
    return -(-size // _ALIGNMENT) * _ALIGNMENT


class Link:
    """Takes over the standard streams, and leaves /dev/null in their place."""

    def __init__(self) -> None:
        self._line = os.dup(0)
        self._file = os.dup(1)
        null = os.open(os.devnull, os.O_RDWR)
        os.dup2(null, 0)
        os.dup2(null, 1)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        self._pid = os.getpid()
        self._memory = memoryview(b"")
        self._lock = threading.Lock()
        # None between jobs.
        self._phase: Phase | None = None
        self._send(Answer.READY)

    def next(self) -> Job | None:
        """None once the judge has gone."""
        request = os.read(self._line, _REQUEST.size)
        if len(request) != _REQUEST.size:
            return None
        file_bytes, count, dims, _, note_bytes, *_, follows_rehearsal = _REQUEST.unpack(request)
        if file_bytes != len(self._memory):
            self._memory = memoryview(mmap.mmap(self._file, file_bytes))
        start = _aligned(8 * count) + _aligned(4 * dims)
        note = json.loads(bytes(self._memory[start:start + note_bytes]))
        start += _aligned(note_bytes)
        buffers = []
        for size in struct.unpack_from(f"={count}Q", self._memory):
            buffers.append(self._memory[start:start + size])
            start += _aligned(size)
        self._phase = Phase.RUNNING
        return Job(note, buffers, bool(follows_rehearsal))

    def enter(self, phase: Phase) -> None:
        """Any thread may call. Only time spent running counts towards a hang."""
        with self._lock:
            if self._phase is not None and self._phase != phase:
                self._phase = phase
                self._send(Answer.PHASE, line=phase)

    def finish(self, trap: Trap | None = None) -> None:
        with self._lock:
            self._phase = None
            if trap is None:
                self._send(Answer.DONE)
                return
            answer = Answer.TRAPPED_AND_ENDED if trap.fatal else Answer.TRAPPED
            self._send(answer, trap.fault, trap.line, str(trap))
            if trap.fatal:
                os._exit(0)

    def fail(self, missing: Missing) -> NoReturn:
        self._send(Answer.FAILED, message=str(missing), hint=missing.hint)
        os._exit(1)

    def _send(self, answer: Answer, fault: int = 0, line: int = 0, message: str = "", hint: str = "") -> None:
        if os.getpid() != self._pid:
            os._exit(0)  # A fork of the kernel's has returned from `run` too.
        texts = (text.encode(errors="replace") for text in (message, hint))
        os.write(self._line, _REPLY.pack(answer, fault, line, *texts))
