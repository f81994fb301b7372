"""What the scripted agents were told, and the audit of the log against it."""

import itertools
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from fleet import Clone, Json

# The kind, the task, the actor's name, and what tells the event from others of those.
Write = tuple[str, str, str, str]


@dataclass
class Hold:
    """A claim won at the gate. It ends with its lease, or when its holder begins to give it up."""

    task: str
    actor: str
    since_ms: int
    until_ms: int


@dataclass
class Record:
    """Any thread may append to its lists and call `count`."""

    writes: list[Write] = field(default_factory=list)
    holds: list[Hold] = field(default_factory=list)
    gated_closes: list[tuple[str, str]] = field(default_factory=list)
    surprises: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def count(self, what: str) -> None:
        with self._lock:
            self.counts[what] += 1


def as_write(event: Json) -> Write:
    data = event["data"]
    mark = event["event_id"] if event["kind"] == "claim" else data.get("claim") or data.get("body", "")
    return event["kind"], event["subject"], event["actor_name"], mark


def double_closes(record: Record, events: list[Json]) -> Iterator[str]:
    """No agent reopens a task, so each may be closed once."""
    told = Counter(task for task, _ in record.gated_closes)
    logged = Counter(e["subject"] for e in events if e["kind"] == "close" and e["via"] == "gate")
    for task in told | logged:
        if max(told[task], logged[task]) > 1:
            yield f"{task}: {told[task]} closes acknowledged, {logged[task]} in the log"


def double_holds(record: Record) -> Iterator[str]:
    by_task = defaultdict(list)
    for hold in sorted(record.holds, key=lambda hold: hold.since_ms):
        by_task[hold.task].append(hold)
    for holds in by_task.values():
        for first, second in itertools.combinations(holds, 2):
            if second.since_ms < first.until_ms:
                yield f"{first} and {second}"


def lost_writes(record: Record, events: list[Json], tasks: list[Json]) -> Iterator[str]:
    yield from map(str, set(record.writes) - set(map(as_write, events)))
    closers = {task["id"]: task["closed"]["actor_name"] for task in tasks if task["closed"]}
    for task, actor in record.gated_closes:
        if closers.get(task) != actor:
            yield f"{task}: {actor} closed it, but the state names {closers.get(task)}"


def repeated_writes(events: list[Json]) -> Iterator[str]:
    """Each title and comment is asked for once, so a second one comes from a retry inside grite."""
    texts = Counter(event["data"].get("title") or event["data"]["body"]
                    for event in events if event["kind"] in ("create", "comment"))
    return (text for text, count in texts.items() if count > 1)


def audit(record: Record, clones: list[Clone], events: list[Json]) -> dict[str, list[str]]:
    """The violations of each promise. The clones have converged, and `events` is the log of the first."""
    tasks = clones[0].ok("task", "list", "--state", "all")["tasks"]
    digests = {clone.path.name: clone.ok("status")["digest"] for clone in clones}
    doctors = {clone.path.name: clone.ask("doctor") for clone in clones}
    return {
        "tasks closed twice": list(double_closes(record, events)),
        "tasks with two holders": list(double_holds(record)),
        "acknowledged and missing": list(lost_writes(record, events, tasks)),
        "written twice": list(repeated_writes(events)),
        "digests that differ": [f"{name}: {digest}" for name, digest in digests.items()
                                if digest != digests[clones[0].path.name]],
        "clones that are not sound": [f"{name}: {r.body}" for name, r in doctors.items() if r.exit != 0],
        "crashes, hangs and wrong exits": record.surprises,
    }
