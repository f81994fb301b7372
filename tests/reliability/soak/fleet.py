"""A real remote, its clones, and the grite processes that run in them."""

import json
import os
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

HANG_SECONDS = 180


@dataclass(frozen=True)
class Reply:
    """`exit` is negative after a signal. `body` is the envelope's `data`, or else its `error`."""

    exit: int
    body: Json


def finish(process: "subprocess.Popen[str]") -> Reply:
    """Waits for the answer. A command that hangs is ended by SIGTERM."""
    try:
        out, err = process.communicate(timeout=HANG_SECONDS)
    except subprocess.TimeoutExpired:
        process.terminate()
        return Reply(process.wait(), {"message": f"no answer in {HANG_SECONDS} s"})
    if process.returncode == 0:
        return Reply(0, json.loads(out)["data"])
    try:
        return Reply(process.returncode, json.loads(err)["error"])
    except json.JSONDecodeError:
        return Reply(process.returncode, {"message": err})


@dataclass(frozen=True)
class Clone:
    grite: Path
    path: Path
    steady: bool  # Its daemon is never killed.

    def start(self, *args: str) -> "subprocess.Popen[str]":
        return subprocess.Popen([self.grite, "--json", *args], cwd=self.path, text=True,
                                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def ask(self, *args: str) -> Reply:
        return finish(self.start(*args))

    def ok(self, *args: str) -> Json:
        reply = self.ask(*args)
        if reply.exit != 0:
            raise RuntimeError(f"{self.path.name}: {' '.join(args)}: exit {reply.exit}: {reply.body}")
        return reply.body

    def daemon(self) -> int | None:
        pid: int | None = self.ok("daemon", "status")["pid"]
        return pid

    def kill_daemon(self) -> bool:
        pid = self.daemon()
        try:
            if pid:
                os.kill(pid, signal.SIGKILL)
        except ProcessLookupError:
            return False
        return bool(pid)


class Fleet:
    """Joined clones of one bare repository, all in `folder`. The first half of them are steady."""

    def __init__(self, grite: Path, folder: Path, count: int) -> None:
        for name in [name for name in os.environ if name.startswith(("GIT_", "GRITE_", "XDG_"))]:
            del os.environ[name]
        os.environ.update(HOME=str(folder), GIT_CONFIG_NOSYSTEM="1")
        self._remote = folder / "remote.git"
        self._way_in = folder / "origin"
        subprocess.run(["git", "init", "-q", "--bare", self._remote], check=True)
        self.reconnect()
        self.clones = [Clone(grite, folder / f"clone-{i}", 2 * i < count) for i in range(count)]
        for clone in self.clones:
            subprocess.run(["git", "init", "-q", clone.path], check=True)
            subprocess.run(["git", "-C", clone.path, "remote", "add", "origin", self._way_in], check=True)
            clone.ok("sync")
            clone.ok("daemon", "start")

    def disconnect(self) -> None:
        self._way_in.unlink()

    def reconnect(self) -> None:
        self._way_in.symlink_to(self._remote)

    def converge(self) -> None:
        """A sync may write events of its own, so this goes on until a whole round moves nothing."""
        for _ in range(6):
            replies = [clone.ok("sync") for clone in self.clones]
            if not any(reply["events_pulled"] or reply["events_pushed"] for reply in replies):
                return
        raise RuntimeError("idle clones still exchange events after six rounds of sync")

    def stop(self) -> None:
        for clone in self.clones:
            clone.ask("daemon", "stop")
