"""Run wrk on one core against a server on the other."""

import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from tests.support.programs import find

CONNECTIONS = 64
ON_SERVER_CORE = ("taskset", "-c", "0")
ON_LOAD_CORE = ("taskset", "-c", "1")
_MILLISECONDS = {"us": 0.001, "ms": 1, "s": 1000}


@dataclass
class Load:
    answered: int
    rate: float
    p99_ms: float
    # The share of its core that the server used. Near 1, the server was the limit, and not wrk.
    busy: float

    def __str__(self):
        return f"{self.rate:,.0f}/s, p99 {self.p99_ms:.1f} ms, core {self.busy:.0%} busy"


def cpu_seconds(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def run_wrk(port, script, argument, seconds, processes):
    before = cpu_seconds(processes)
    options = f"-t1 -c{CONNECTIONS} -d{seconds}s --latency --timeout 10s".split()
    target = ["-s", Path(__file__).with_name(script), f"http://127.0.0.1:{port}", "--", argument]
    command = [*ON_LOAD_CORE, find("wrk"), *options, *target]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    if "Non-2xx or 3xx" in output or "Socket errors" in output:
        raise RuntimeError(f"Some requests failed:\n{output}")
    p99, unit = re.search(r"99%\s+([\d.]+)(\w+)", output).groups()
    return Load(
        answered=int(re.search(r"(\d+) requests in", output)[1]),
        rate=float(re.search(r"Requests/sec:\s+([\d.]+)", output)[1]),
        p99_ms=float(p99) * _MILLISECONDS[unit],
        busy=(cpu_seconds(processes) - before) / seconds,
    )


def seconds_for(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
