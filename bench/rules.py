"""Warm redirects of links with five rules, and on a site that uses more, against plain links."""

import socket
import statistics

from bench import workload
from bench.load import run_wrk
from bench.serving import open_app, running, wait_until_idle
from tests.support.site import Site

_LINKS = 2000
_TURNS = 10
_EVERYTHING = {
    "domains": "a.example,b.example",
    "fetch_pages": True,
    "webhook_networks": "127.0.0.1",
}
# Each visitor is held against all five, which ask for every trait. Only the last matches anyone.
_RULES = [
    {"system": ["linux", "chromeos"], "url": "https://example.com/free-systems"},
    {"language": ["de", "pt-BR"], "url": "https://example.com/translated"},
    {"country": ["AQ", "BV"], "url": "https://example.com/far-south"},
    {"query": "ref=print", "starts_at": "2020-01-01T00:00:00Z", "url": "https://example.com/print"},
    {"device": "phone", "url": "https://example.com/mobile"},
]


def run(folder, seconds, report):
    # The receiver's port is bound and never listens, so it is dead and nobody else's.
    with (
        socket.socket() as receiver,
        Site(folder / "bare") as bare,
        Site(folder / "full", **_EVERYTHING) as full,
    ):
        receiver.bind(("127.0.0.1", 0))
        loads = {
            "plain": _seeded(bare, folder / "plain"),
            "five rules": _seeded(bare, folder / "rules", rules=_RULES),
            "plain, with domains and a webhook": _seeded(full, folder / "beside"),
        }
        full.run("webhook", "add", f"http://127.0.0.1:{receiver.getsockname()[1]}/")
        rates = {name: [] for name in loads}
        with running(bare), running(full):
            # They take turns, so that a slow minute of the machine falls on all.
            for _ in range(_TURNS):
                for name, (site, visits) in loads.items():
                    # The same requests once before, so that their links are cached.
                    for length in (1, max(1, seconds // _TURNS)):
                        load = run_wrk(site.port, "visit.lua", visits, length, site.processes())
                    rates[name].append(load.rate)
                    wait_until_idle(site)
    for name, some in rates.items():
        spread = f"{min(some):,.0f} to {max(some):,.0f}"
        report.note(f"warm redirects, {name}", f"{statistics.mean(some):,.0f}/s, from {spread}")
    plain, ruled, beside = map(statistics.mean, rates.values())
    report.target("five rules / plain", ruled / plain, ">=", 0.7)
    report.target("plain, with domains and a webhook / plain", beside / plain, ">=", 0.95)


def _seeded(site, folder, **fields):
    with open_app(site) as app:
        codes = workload.add_links(app, range(_LINKS), **fields)
    return site, workload.write_visits(folder, codes, requests=200_000)
