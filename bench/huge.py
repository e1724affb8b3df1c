"""A site with 10,000,000 links: cold redirects, start-up and the cache's bound."""

import random
import time
from pathlib import Path
from statistics import median

from bench import workload
from bench.serving import measure_visits, open_app, running, wait_until_idle
from linklet.core import readable
from linklet.core.account import FIRST_ADMIN
from linklet.core.codes import CodeKind, fold
from linklet.core.link import LinkRecord, reuse_key
from linklet.store.protocols import Claim
from tests.support.site import Site

LINKS = 10_000_000
_WARM_LINKS = 100_000
_BATCH = 50_000
_TURNS = 3
_STARTS = 5


def run(folder, seconds, report):
    with Site(folder / "huge") as huge, Site(folder / "empty") as empty:
        if not (folder / "seeded").exists():
            seed(huge, folder)
        starts = {site: [] for site in (empty, huge)}
        for _ in range(_STARTS):
            for site, times in starts.items():
                times.append(_seconds_to_first_answer(site))
        from_empty, from_huge = map(median, starts.values())
        report.note("start-up: empty, and with the links", f"{from_empty:.2f} s, {from_huge:.2f} s")
        report.target("start-up / that of an empty site", from_huge / from_empty, "<=", 2)

        ratios = []
        with running(huge):
            huge.visitor.get("/-/health")
            [worker] = huge.workers()
            at_rest = _resident_mib(worker)
            for turn in range(_TURNS):
                # The same requests twice, and the second run counts.
                warm = [measure_visits(huge, folder / "warm", seconds) for _ in range(2)][1]
                report.note("warm", warm)
                wait_until_idle(huge)
                cold = measure_visits(huge, folder / f"cold{turn}", seconds)
                report.note("cold", cold)
                ratios.append(cold.load.rate / warm.load.rate)
            growth = _resident_mib(worker, peak=True) - at_rest
        with open_app(huge) as app:
            bound = app.settings.cache_mb
        report.target("uniform cold redirects / warm, median", median(ratios), ">=", 0.5)
        report.target("the worker's peak growth, MiB", growth, "<=", bound)


def seed(site, folder):
    """Straight into the store, and in the order of the codes, or it would take an hour."""
    drawn = {}
    while len(drawn) < LINKS:
        code = readable.generate(6)
        drawn[fold(code)] = code
    codes, now, owner = sorted(drawn.values()), time.time(), FIRST_ADMIN.id
    del drawn

    def claim(number):
        url = workload.url(number)
        key = reuse_key(owner, url)
        return Claim(
            LinkRecord(0, 0, owner, codes[number], CodeKind.READABLE, url, now, reuse_key=key)
        )

    with open_app(site) as app:
        for start in range(0, LINKS, _BATCH):
            if None in app.store.links.add([claim(n) for n in range(start, start + _BATCH)]):
                raise RuntimeError("A link was not stored.")
    rng = random.Random(1)
    workload.write_visits(folder / "warm", rng.sample(codes, _WARM_LINKS))
    for turn in range(_TURNS):
        workload.write_requests(folder / f"cold{turn}", rng.choices(codes, k=2_000_000))
    (folder / "seeded").touch()


def _seconds_to_first_answer(site):
    start = time.perf_counter()
    with running(site):
        if site.visitor.get("/-/health").status_code != 200:
            raise RuntimeError("The site is not well.")
        return time.perf_counter() - start


def _resident_mib(process, *, peak=False):
    name = "VmHWM:" if peak else "VmRSS:"
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition(name)[2].split()[0]) / 1024
