"""Ten minutes of redirects at full load, beside creates, edits, deletes and pages."""

import time
from concurrent.futures import ThreadPoolExecutor

from bench import workload
from bench.serving import measure_visits, open_app, running
from tests.support.site import Site

LINKS = 100_000
_SECONDS = 600
_SAMPLE_SECONDS = 2


def run(folder, seconds, report):
    with Site(folder / "site") as site:
        with open_app(site) as app:
            codes = workload.add_links(app, range(LINKS))
        visits = workload.write_visits(folder / "visits", codes)
        with running(site), ThreadPoolExecutor() as pool:
            site.visitor.get("/-/health")
            end = time.monotonic() + _SECONDS
            samples, rounds = pool.submit(_sample, site, end), pool.submit(_use, site, end)
            # The other client visits nothing, so this still checks that each visit counts once.
            report.note("redirects", measure_visits(site, visits, _SECONDS))
            report.note("rounds of create, edit, list, stats and delete", f"{rounds.result():,}")
    for name, values in zip(
        ("PSS, MiB", "descriptors", "WAL, MiB"), zip(*samples.result(), strict=True), strict=True
    ):
        # In the first third, caches fill.
        third = len(values) // 3
        peaks = [max(values[part * third : (part + 1) * third]) for part in range(3)]
        report.note(f"{name}: peak in each third", ", ".join(f"{peak:.0f}" for peak in peaks))
        report.target("  the last / the middle", peaks[2] / peaks[1], "<=", 1.05)


def _use(site, end):
    number = 0
    while time.monotonic() < end:
        path = "/links/" + site.shorten(workload.url(LINKS + number), tags=["soak"])["code"]
        site.api.patch(path, json={"title": f"Number {number}"}).raise_for_status()
        for page in ("/links", "/stats"):
            site.api.get(page).raise_for_status()
        site.api.delete(path).raise_for_status()
        number += 1
        time.sleep(0.2)
    return number


def _sample(site, end):
    wal, samples = site.settings["data_dir"] / "linklet.db-wal", []
    while time.monotonic() < end:
        time.sleep(_SAMPLE_SECONDS)
        processes = site.processes()
        pss = sum(process.memory_full_info().pss for process in processes)
        descriptors = sum(process.num_fds() for process in processes)
        samples.append((pss / 2**20, descriptors, wal.stat().st_size / 2**20))
    return samples
