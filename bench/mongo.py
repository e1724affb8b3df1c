"""Warm redirects on MongoDB against SQLite, and what a link and a visit cost it."""

import statistics
from contextlib import contextmanager

from bench import workload
from bench.load import run_wrk
from bench.redirects import LINKS
from bench.serving import measure_visits, open_app, running
from bench.stores import empty_store
from tests.support.site import Site

_TURNS = 3


def run(folder, seconds, report):
    with (
        empty_store("MongoDB", folder) as mongo,
        Site(folder / "mongo", store=mongo.address) as on_mongo,
        Site(folder / "sqlite") as on_sqlite,
    ):
        visits = {}
        for site in (on_sqlite, on_mongo):
            with open_app(site) as app:
                codes = workload.add_links(app, range(LINKS))
            visits[site] = workload.write_visits(site.folder / "visits", codes)
        report.note("bytes on disk for a link", f"{mongo.bytes_used(on_mongo) / LINKS:.0f}")

        rates = {on_sqlite: [], on_mongo: []}
        with running(on_sqlite), running(on_mongo):
            # The two take turns, so that a slow minute of the machine falls on both.
            for _ in range(_TURNS):
                for site, kind in ((on_sqlite, "SQLite"), (on_mongo, "MongoDB")):
                    # The same requests once before, so that their links are cached.
                    measure_visits(site, visits[site], seconds // _TURNS)
                    with _cost(mongo) as cost:
                        load = measure_visits(site, visits[site], seconds // _TURNS).load
                    rates[site].append(load.rate)
                    report.note(f"warm redirects, {kind}", load)
            report.note("  for a visit", cost(load.answered))
            ratio = statistics.mean(rates[on_mongo]) / statistics.mean(rates[on_sqlite])
            report.target("MongoDB / SQLite", ratio, ">=", 0.8)

            key = on_mongo.run("key", "create", "bench").stdout.strip()
            with _cost(mongo) as cost:
                load = run_wrk(on_mongo.port, "create.lua", key, seconds // 3, on_mongo.processes())
            report.note("durable creates through the API, MongoDB", load)
            report.note("  for a create", cost(load.answered))


@contextmanager
def _cost(mongo):
    """Gives a function that, after the block, shares out what mongod did in it."""
    before = (*mongo.work_done(), mongo.cpu_seconds())

    def each(count):
        commands, read, written, cpu = ((b - a) / count for a, b in zip(before, after, strict=True))
        return (
            f"{commands:.2g} commands, {read:.2g} documents read, {written:.2g} written, "
            f"{cpu * 1e6:.0f} µs of mongod"
        )

    yield each
    after = (*mongo.work_done(), mongo.cpu_seconds())
