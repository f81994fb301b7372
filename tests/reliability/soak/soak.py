"""Scripted agents work in real clones while faults strike at random. Exit 1 means a broken promise."""

import argparse
import random
import shutil
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fleet import Fleet, Json
from gauge import ALLOWED_GROWTH, Gauge
from record import Record, audit
from scripted_agent import ScriptedAgent

SAMPLES = 400


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/soak", description=__doc__,
                                     formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("minutes", nargs="?", type=float, default=20, help="how long the agents work")
    parser.add_argument("--grite", type=Path, required=True, help="the program to run")
    parser.add_argument("--agents", type=int, default=64, help="in all")
    parser.add_argument("--clones", type=int, default=8, help="half of them keep their first daemon")
    parser.add_argument("--think", type=float, default=12, help="mean seconds between an agent's commands")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="of choices and faults")
    return parser.parse_args()


def cause_outages(fleet: Fleet, record: Record, options: argparse.Namespace, over: threading.Event) -> None:
    """The remote is away for about a tenth of the time."""
    chance = random.Random(options.seed)
    longest = min(20, 4 * options.minutes)
    while not over.wait(chance.uniform(0, 9 * longest)):
        fleet.disconnect()
        record.count("outages")
        over.wait(chance.uniform(0, longest))
        fleet.reconnect()


def work(fleet: Fleet, record: Record, gauges: list[Gauge], options: argparse.Namespace) -> None:
    over = threading.Event()
    agents = [ScriptedAgent(f"agent-{i}", fleet.clones[i % options.clones], record, options.think,
                            options.seed, over) for i in range(options.agents)]
    with ThreadPoolExecutor(len(agents) + 1) as pool:
        jobs = [pool.submit(agent.work) for agent in agents]
        jobs.append(pool.submit(cause_outages, fleet, record, options, over))
        try:
            end = time.monotonic() + 60 * options.minutes
            while time.monotonic() < end and not any(job.done() for job in jobs):
                for gauge in gauges:
                    gauge.sample()
                time.sleep(60 * options.minutes / SAMPLES)
        finally:
            over.set()
    for job in jobs:
        job.result()


def print_activity(record: Record, events: list[Json]) -> None:
    logged = {
        "events": len(events),
        "gated closes": sum(e["kind"] == "close" and e["via"] == "gate" for e in events),
        "takeovers": sum("takes_over" in e["data"] for e in events),
        "confirmations": sum(bool(e["confirms"]) for e in events),
        "collisions": sum(e["kind"] == "collision" for e in events),
    }
    for what, count in [*sorted(record.counts.items()), *logged.items()]:
        print(f"{what:32}{count:7}")


def print_gauges(gauges: list[Gauge]) -> None:
    print(f"\n{'by quarter':12}" + "".join(f"{measure:>24}" for measure in ALLOWED_GROWTH))
    for gauge in gauges:
        cells = (" ".join(f"{value:4.3g}" for value in gauge.quarters(m)) for m in ALLOWED_GROWTH)
        print(f"{gauge.name:12}" + "".join(f"{cell:>24}" for cell in cells))
    print(flush=True)


def main() -> int:
    options = parse_options()
    folder = Path(tempfile.mkdtemp(prefix="grite-soak-"))
    print(f"{options.agents} scripted agents in {options.clones} clones for {options.minutes:g} minutes, "
          f"seed {options.seed}, in {folder}", flush=True)
    fleet = Fleet(options.grite.resolve(), folder, options.clones)
    record = Record()
    try:
        gauges = [Gauge(clone.path.name, clone.daemon() or 0) for clone in fleet.clones if clone.steady]
        work(fleet, record, gauges, options)
        print_gauges(gauges)
        fleet.converge()
        events = fleet.clones[0].ok("log")["events"]
        violations = audit(record, fleet.clones, events)
    finally:
        fleet.stop()
    violations["daemons that grew or ended"] = [line for gauge in gauges for line in gauge.growth()]
    violations["runs without a close"] = [] if record.gated_closes else ["this one, so it shows nothing"]

    print_activity(record, events)
    print()
    for promise, cases in violations.items():
        print(f"{promise:32}{len(cases):7}", *cases[:5], sep="\n    ")
    if any(violations.values()):
        print(f"\nFAILED. The clones are kept in {folder}")
        return 1
    shutil.rmtree(folder, ignore_errors=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
