"""Samples what a daemon holds, and judges whether that grows."""

import os
from collections.abc import Iterator
from pathlib import Path

# What the last quarter of a run may have over the second. The first quarter fills the caches.
ALLOWED_GROWTH = {"RSS MiB": 4.0, "heap MiB": 2.0, "descriptors": 4.0, "threads": 2.0}


class Gauge:
    def __init__(self, name: str, pid: int) -> None:
        self.name = name
        self._proc = Path("/proc", str(pid))
        self._samples: list[dict[str, float]] = []
        self._ended = False

    def sample(self) -> None:
        try:
            status = dict(line.split(":", 1) for line in (self._proc / "status").read_text().splitlines())
            self._samples.append({
                "RSS MiB": int(status["VmRSS"].split()[0]) / 1024,
                "heap MiB": int(status["RssAnon"].split()[0]) / 1024,
                "descriptors": len(os.listdir(self._proc / "fd")),
                "threads": int(status["Threads"]),
            })
        except (OSError, KeyError):
            self._ended = True

    def quarters(self, measure: str) -> list[float]:
        """The lower quartile in each quarter of the run: requests in flight raise a sample, a leak all."""
        values = [sample[measure] for sample in self._samples]
        parts = [sorted(values[len(values) * i // 4:len(values) * (i + 1) // 4]) for i in range(4)]
        return [part[len(part) // 4] if part else 0 for part in parts]

    def growth(self) -> Iterator[str]:
        if self._ended:
            yield f"{self.name}: its daemon ended, though nobody killed it"
        for measure, allowed in ALLOWED_GROWTH.items():
            _, second, _, last = self.quarters(measure)
            if last > second + allowed:
                yield f"{self.name}: {measure} grew from {second:.1f} to {last:.1f}"
