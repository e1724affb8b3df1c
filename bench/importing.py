"""`linklet import` of 1,000,000 CSV rows, against a bare executemany into the same links table."""

import csv
import json
import os
import random
import re
import string
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from statistics import median, quantiles

import apsw

from bench import workload
from bench.load import seconds_for
from bench.serving import open_app, running
from tests.support.site import LINKLET, Site, visit

ROWS = 1_000_000
_FEW_ROWS = 100_000
_TAGS = ["news", "print", "social", "mail", "events", "docs", "video", "shop"]
_INSERT = """
    INSERT INTO links (version, owner, code, kind, url, created_at, title, tags, public, extras)
    VALUES (0, 1, ?, 0, ?, ?, ?, ?, 0, ?)"""


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    mib: float = 0

    def __str__(self):
        memory = f", peak {self.mib:.0f} MiB resident" if self.mib else ""
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} s of CPU{memory}"


def run(folder, seconds, report):
    rows = list(_rows(ROWS))
    few, many = _csv(folder / "few.csv", rows[:_FEW_ROWS]), _csv(folder / "many.csv", rows)
    with Site(folder / "few") as site:
        small = _import(site, few, created=_FEW_ROWS)
        report.note(f"{_FEW_ROWS:,} rows", small)
        report.note("  bare executemany", _bare(folder / "bare-few", rows[:_FEW_ROWS]))
    _meanwhile(folder / "busy", few, _FEW_ROWS, report)

    before = _bare(folder / "bare-before", rows)
    report.note(f"bare executemany of {ROWS:,} rows", before)
    with Site(folder / "many") as site:
        large = _import(site, many, created=ROWS)
    report.note(f"{ROWS:,} rows", large)
    after = _bare(folder / "bare-after", rows)
    report.note("bare executemany again", after)
    ratio = 2 * large.seconds / (before.seconds + after.seconds)
    report.target("import / bare executemany", ratio, "<=", 10)
    report.target("peak MiB", large.mib, "<=", 250)
    report.target(f"  / that of {_FEW_ROWS:,} rows", large.mib / small.mib, "<=", 1.2)


def _rows(count):
    """Code, URL, time, title, tags and clicks. The codes are random, as most shorteners' are."""
    rng, codes = random.Random(1), set()
    for number in range(count):
        while (code := "".join(rng.choices(string.ascii_letters + string.digits, k=7))) in codes:
            pass
        codes.add(code)
        title = f"The {rng.choice(_TAGS)} page, number {number}"
        tags = rng.sample(_TAGS, number % 3)
        yield code, workload.url(number), 1.6e9 + 60 * number, title, tags, rng.randrange(500)


def _csv(path, rows):
    with path.open("w", newline="") as file:
        out = csv.writer(file)
        out.writerow(["shortCode", "longUrl", "createdAt", "title", "tags", "visits"])
        for code, url, at, title, tags, clicks in rows:
            created = datetime.fromtimestamp(at, UTC).isoformat()
            out.writerow([code, url, created, title, "|".join(tags), clicks])
    return path


def _bare(folder, rows):
    """The rows are ready in memory, and go in with one statement and one commit."""
    with Site(folder) as site, open_app(site) as app:
        path = app.store.location
    ready = [
        (code, url, at, title, "\n".join(tags), f'{{"imported_visits":{clicks}}}')
        for code, url, at, title, tags, clicks in rows
    ]

    def insert():
        with db:
            db.executemany(_INSERT, ready)

    with closing(apsw.Connection(path)) as db:
        db.pragma("synchronous", "full")
        cpu = time.process_time()
        return Cost(seconds_for(insert), time.process_time() - cpu)


def _meanwhile(folder, file, count, report):
    """One visitor and one client of the API, each asking again 10 ms after its answer."""
    with Site(folder) as site, running(site), site.connect() as connection:
        path = "/" + site.shorten()["code"]

        def redirect():
            if visit(connection, path)[0] != 302:
                raise RuntimeError("A redirect failed.")

        asks = {"redirects": redirect, "creates": lambda: site.shorten(reuse=False)}
        for name, work in (
            ("idle", lambda: time.sleep(3)),
            ("during an import", lambda: _import(site, file, created=count)),
        ):
            done = threading.Event()
            with ThreadPoolExecutor() as pool:
                times = {kind: pool.submit(_times, ask, done) for kind, ask in asks.items()}
                try:
                    work()
                finally:
                    done.set()
            for kind, future in times.items():
                ms = future.result()
                p99 = quantiles(ms, n=100, method="inclusive")[98]
                figures = f"median {median(ms):.1f}, p99 {p99:.0f}"
                report.note(f"{len(ms):,} {kind} {name}, ms", f"{figures}, worst {max(ms):.0f}")
        report.target("  seconds for the slowest create", max(ms) / 1000, "<=", 1)


def _times(ask, done):
    times = []
    while not done.wait(0.01):
        times.append(1000 * seconds_for(ask))
    return times


def _import(site, file, *, created):
    """Of the whole command, with its start."""
    start, cpu, peak_kib = time.perf_counter(), sum(os.times()[2:4]), 0
    with subprocess.Popen(
        [*LINKLET, "import", file, "--json"],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=site.environment,
        cwd=site.folder,
    ) as process:
        # What wait4 gives would include the memory of this process, from before the exec.
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            if found := re.search(r"VmHWM:\s+(\d+)", status):
                peak_kib = int(found[1])
            time.sleep(0.05)
        took, result = time.perf_counter() - start, json.load(process.stdout)
    if (result["created"], result["failed"]) != (created, 0):
        raise RuntimeError(f"The import went wrong: {result}")
    return Cost(took, sum(os.times()[2:4]) - cpu, peak_kib / 1024)
