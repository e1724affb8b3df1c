"""Redirects and creates against nginx, with 100,000 links and then 1,000,000."""

from bench import nginx, workload
from bench.load import run_wrk
from bench.serving import measure_visits, open_app, running
from bench.stores import Sqlite
from tests.support.site import Site

LINKS = 100_000
MANY_LINKS = 1_000_000


def run(folder, seconds, report):
    with Site(folder / "site") as site:
        with open_app(site) as app:
            codes = workload.add_links(app, range(LINKS))
        visits = workload.write_visits(folder / "visits", codes)
        baseline = nginx.measure(folder / "nginx", codes, visits, seconds)
        report.note("nginx", baseline)

        key = site.run("key", "create", "bench").stdout.strip()
        with running(site):
            size = Sqlite().bytes_used(site)
            report.note("bytes on disk for a link", f"{size / LINKS:.0f}")
            served = measure_visits(site, visits, seconds)
            _report_served(report, f"{LINKS:,} links", served)
            report.target("  redirects / nginx", served.load.rate / baseline.rate, ">=", 0.25)
            report.target("  peak PSS of all processes, MiB", served.peak_pss_mib, "<=", 150)
            size = (Sqlite().bytes_used(site) - size) / served.load.answered
            report.target("  bytes on disk for a kept visit", size, "<=", 60)
            creates = run_wrk(site.port, "create.lua", key, seconds, site.processes())
            report.note("durable creates through the API", creates)
            report.target("  creates / nginx redirects", creates.rate / baseline.rate, ">=", 0.015)

        with open_app(site) as app:
            codes += workload.add_links(app, range(LINKS, MANY_LINKS))
        visits = workload.write_visits(folder / "visits", codes)
        with running(site):
            many = measure_visits(site, visits, seconds)
        _report_served(report, f"{MANY_LINKS:,} links", many)
        report.target(f"  rate / rate at {LINKS:,}", many.load.rate / served.load.rate, ">=", 0.8)
        report.note("  peak PSS of all processes, MiB", f"{many.peak_pss_mib:.0f}")


def _report_served(report, name, served):
    report.note(f"Linklet, {name}", served.load)
    report.target("  seconds until every visit is counted", served.drain_seconds, "<=", 10)
