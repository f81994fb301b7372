"""One scripted agent, and the faults that strike its commands."""

import random
import signal
import threading
import time

from fleet import Clone, Json, finish
from record import Hold, Record

CLIENT_KILLS = 0.04
DAEMON_KILLS = 0.03
OFFLINE_TURNS = 0.1
SHORT_LEASES = 0.15
EXPECTED_EXITS = {0: "acknowledged", 3: "nothing ready", 4: "refused", 5: "remote unreachable"}


class ScriptedAgent:
    def __init__(self, name: str, clone: Clone, record: Record, think_seconds: float, seed: int,
                 over: threading.Event) -> None:
        self._name = name
        self._clone = clone
        self._record = record
        self._think_seconds = think_seconds
        self._over = over
        self._random = random.Random(f"{seed} {name}")
        self._flags: list[str] = []

    def work(self) -> None:
        """Returns soon after `over` is set."""
        while self._think():
            offline = self._chance(OFFLINE_TURNS)
            self._flags = ["--offline"] * offline + ["--no-daemon"] * self._chance(0.05)
            if self._chance(0.75) and (made := self._run("task", "create", "--title", self._text())):
                self._record.writes.append(("create", made["task"]["id"], self._name, ""))
            if self._think():
                self._take_turn(offline)

    def _take_turn(self, offline: bool) -> None:
        lease = 1 if self._chance(SHORT_LEASES) else round(10 * self._think_seconds) + 1
        won = self._run("claim", "task", "--ttl", str(lease))
        if not won:
            return
        task, claim = won["task"]["id"], won["claim"]
        self._record.writes.append(("claim", task, self._name, claim["id"]))
        hold = Hold(task, self._name, claim["since_ts"], claim["expires_ts"])
        if not offline:
            self._record.holds.append(hold)

        self._think()
        text = self._text()
        if self._run("task", "comment", task, "--body", text):
            self._record.writes.append(("comment", task, self._name, text))

        if not self._think():
            return
        verb = "close" if self._chance(0.85) else "release"
        hold.until_ms = min(hold.until_ms, int(time.time() * 1000))
        if self._run(verb, task, "--claim", claim["id"]):
            self._record.writes.append((verb, task, self._name, claim["id"]))
            if verb == "close" and not offline:
                self._record.gated_closes.append((task, self._name))

    def _run(self, *args: str) -> Json | None:
        """The `data` of a command that was acknowledged."""
        process = self._clone.start("--actor", self._name, *self._flags, *args)
        kill_client = self._chance(CLIENT_KILLS)
        kill_daemon = not self._clone.steady and self._chance(DAEMON_KILLS)
        if kill_client or kill_daemon:
            time.sleep(self._random.expovariate(1 / 0.04))
        if kill_client:
            process.kill()
        if kill_daemon and self._clone.kill_daemon():
            self._record.count("daemons killed")

        reply = finish(process)
        if reply.exit in EXPECTED_EXITS:
            self._record.count(EXPECTED_EXITS[reply.exit])
        elif kill_client and reply.exit == -signal.SIGKILL:
            self._record.count("clients killed")
        elif reply.exit == 6 and not self._clone.steady:
            self._record.count("daemon unreachable")
        else:
            self._record.surprises.append(f"{self._name}: {' '.join(args)}: {reply}")
        return reply.body if reply.exit == 0 else None

    def _think(self) -> bool:
        """False once the run is over."""
        return not self._over.wait(self._random.uniform(0, 2 * self._think_seconds))

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _text(self) -> str:
        return f"{self._name} {self._random.getrandbits(48)}"
