"""Times the corpus's correct row and element kernels beside PyTorch. scripts/speed-dataset runs it."""

import argparse
import csv
import ctypes
import json
import math
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch.nn import functional

ROWS, WIDTH = 8192, 4096
DTYPES = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}
ROUNDS = 31
TARGET_SHARE = 0.85
TIMING_COLUMNS = ("op", "dtype", "microseconds", "microseconds_low", "microseconds_high", "gb_per_s",
                  "peak_gb_per_s", "share")

Call = Callable[[], Any]
Row = dict[str, Any]


def calls_of(x: Any) -> dict[str, dict[str, Call]]:
    """Each op's eager calls on `x`. The first is the usual one, and the quickest counts."""
    weight = torch.full((WIDTH,), WIDTH**-0.5, dtype=x.dtype, device=x.device)
    return {
        "relu": {"relu": lambda: torch.relu(x)},
        "leaky_relu": {"leaky_relu": lambda: functional.leaky_relu(x, 0.01)},
        "elu": {"elu": lambda: functional.elu(x)},
        "sigmoid": {"sigmoid": lambda: torch.sigmoid(x)},
        "tanh": {"tanh": lambda: torch.tanh(x)},
        "silu": {"silu": lambda: functional.silu(x)},
        "gelu": {"gelu": lambda: functional.gelu(x, approximate="tanh")},
        "softmax": {"softmax": lambda: torch.softmax(x, -1)},
        "layernorm": {"layer_norm": lambda: functional.layer_norm(x, (WIDTH,), eps=1e-5)},
        "rmsnorm": {"rms_norm": lambda: functional.rms_norm(x, (WIDTH,), eps=1e-5)},
        "l2norm": {
            "normalize": lambda: functional.normalize(x, dim=-1),
            # The same function in one fused kernel, where `normalize` takes three.
            "rms_norm": lambda: functional.rms_norm(x, (WIDTH,), weight, 1e-12 / WIDTH),
        },
    }


class Stopwatch:
    """As kernels/gpu/worker/stopwatch.cpp: two events, after a write of four times the L2 cache."""

    def __init__(self) -> None:
        size = max(4 * torch.cuda.get_device_properties(0).L2_cache_size, 64 << 20)
        self.flush = torch.empty(size, dtype=torch.uint8, device="cuda")
        self.memset = ctypes.CDLL("libcuda.so.1").cuMemsetD8_v2
        self.memset.argtypes = (ctypes.c_uint64, ctypes.c_ubyte, ctypes.c_size_t)
        self.begin = torch.cuda.Event(enable_timing=True)
        self.end = torch.cuda.Event(enable_timing=True)

    def time(self, call: Call) -> float:
        # The card flushes while Python queues the call. Twice is ample, so Python's delay is not timed.
        for _ in range(2):
            if status := self.memset(self.flush.data_ptr(), 0x5A, self.flush.numel()):
                sys.exit(f"error: cuMemsetD8 gave status {status}")
        self.begin.record()
        call()
        self.end.record()
        self.end.synchronize()
        return 1000 * float(self.begin.elapsed_time(self.end))

    def race(self, calls: dict[str, Call], samples: dict[str, list[float]]) -> None:
        """Adds microseconds to `samples`, for the calls in turns, after a warm-up."""
        for call in 3 * list(calls.values()):
            self.time(call)
        for _ in range(ROUNDS):
            for name, call in calls.items():
                samples.setdefault(name, []).append(self.time(call))

    def copy_gb_per_s(self) -> float:
        """The copy that grite measures too: that the two agree shows that the stopwatches do."""
        source = torch.full((256 << 20,), 0x5A, dtype=torch.uint8, device="cuda")
        target = torch.empty_like(source)
        samples: dict[str, list[float]] = {}
        self.race({"driver": lambda: target.copy_(source)}, samples)
        return 2 * int(source.numel()) / statistics.median(samples["driver"]) / 1000


def interval(samples: list[float]) -> tuple[float, float]:
    """The 99% interval of the median, from order statistics."""
    ordered, count = sorted(samples), len(samples)
    rank = 0
    while sum(math.comb(count, below) for below in range(rank + 1)) <= 0.005 * 2**count:
        rank += 1
    return ordered[rank - 1], ordered[count - rank]


def grite_kernel(program: str, *words: str) -> Any:
    done = subprocess.run([program, "--json", "kernel", *words], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"error: `kernel {words[0]}` ended with {done.returncode}: {done.stdout}{done.stderr}")
    return json.loads(done.stdout)["data"]


def measure(program: str, stopwatch: Stopwatch, calls: dict[str, dict[str, dict[str, Call]]],
            files: dict[str, list[str]]) -> list[Row]:
    """PyTorch runs before and after grite, so that a drift of the card falls on both."""
    samples: dict[tuple[str, str], dict[str, list[float]]] = {
        (op, dtype): {} for op in files for dtype in DTYPES
    }

    def time_torch() -> None:
        for (op, dtype), each in samples.items():
            stopwatch.race(calls[dtype][op], each)

    time_torch()
    timings = grite_kernel(program, "bench", "--no-verify", "--shape", f"B=1,S={ROWS},H={WIDTH}",
                           *(file for group in files.values() for file in group))["timings"]
    time_torch()
    torch_copy = stopwatch.copy_gb_per_s()
    rows = []
    for timing in timings:
        rivals = samples[timing["op"], timing["dtype"]]
        name, times = min(rivals.items(), key=lambda item: statistics.median(item[1]))
        speedup = statistics.median(times) / timing["microseconds"]
        rows.append({
            "kernel": Path(timing["file"]).stem,
            **{key: timing[key] for key in TIMING_COLUMNS},
            "torch_call": name,
            "torch_microseconds": statistics.median(times),
            **dict(zip(("torch_microseconds_low", "torch_microseconds_high"), interval(times))),
            "torch_share": timing["share"] / speedup,
            "speedup": speedup,
            "torch_copy_gb_per_s": torch_copy,
            "device": timing["device"],
            "torch": str(torch.__version__),
        })
    return rows


def check_alike(calls: dict[str, Call]) -> None:
    usual, *others = calls.values()
    for other in others:
        torch.testing.assert_close(other(), usual(), rtol=2e-2, atol=1e-2 * float(usual().abs().mean()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("grite", help="the program")
    parser.add_argument("corpus", type=Path, help="the folder of manifest.json")
    parser.add_argument("table", type=Path, help="the CSV file to write")
    args = parser.parse_args()
    if not torch.cuda.is_available():
        sys.exit("error: PyTorch finds no GPU")

    torch.manual_seed(1)
    values = torch.randn(ROWS, WIDTH, device="cuda")
    calls = {name: calls_of(values.to(dtype)) for name, dtype in DTYPES.items()}
    files: dict[str, list[str]] = {op: [] for op in calls["f32"]}
    for entry in json.loads((args.corpus / "manifest.json").read_text(encoding="utf-8"))["kernels"]:
        if entry["published"] and entry["verdict"] == "pass" and entry["op"] in files:
            files[entry["op"]].append(str(args.corpus / entry["file"]))
    for op in files:
        check_alike(calls["f32"][op])

    rows = measure(args.grite, Stopwatch(), calls, files)
    with args.table.open("w", encoding="utf-8", newline="") as table:
        writer = csv.DictWriter(table, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        for row in rows:
            writer.writerow({key: f"{value:.6g}" if isinstance(value, float) else value
                             for key, value in row.items()})
    for row in rows:
        print("{kernel:13} {dtype:5} {microseconds:6.1f} us {share:6.1%}  "
              "PyTorch {torch_microseconds:6.1f} us {speedup:6.3f}x".format(**row))
    near_peak = sum(row["share"] >= TARGET_SHARE for row in rows)
    ahead = sum(row["speedup"] >= 1 for row in rows)
    print(f"{near_peak} of {len(rows)} reach {TARGET_SHARE:.0%} of the copy, "
          f"and {ahead} are at least as fast as PyTorch")


if __name__ == "__main__":
    main()
