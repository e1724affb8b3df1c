"""Warm redirects of links with five rules, against plain links."""

import statistics

from bench import workload
from bench.serving import measure_visits, open_app, running
from tests.support.site import Site

_LINKS = 10_000
_TURNS = 3
# Each visitor is held against all five, which ask for every trait. Only the last matches anyone.
_RULES = [
    {"system": ["linux", "chromeos"], "url": "https://example.com/free-systems"},
    {"language": ["de", "pt-BR"], "url": "https://example.com/translated"},
    {"country": ["AQ", "BV"], "url": "https://example.com/far-south"},
    {"query": "ref=print", "starts_at": "2020-01-01T00:00:00Z", "url": "https://example.com/print"},
    {"device": "phone", "url": "https://example.com/mobile"},
]
_KINDS = {"plain": {}, "five rules": {"rules": _RULES}}


def run(folder, seconds, report):
    with Site(folder) as site:
        visits = {}
        with open_app(site) as app:
            for kind, fields in _KINDS.items():
                codes = workload.add_links(app, range(_LINKS), **fields)
                visits[kind] = workload.write_visits(folder / kind, codes)

        rates = {kind: [] for kind in _KINDS}
        with running(site):
            # The two take turns, so that a slow minute of the machine falls on both.
            for _ in range(_TURNS):
                for kind in _KINDS:
                    # The same requests once before, so that their links are cached. That run is
                    # slowed by its misses, and needs longer to get as far.
                    measure_visits(site, visits[kind], seconds // _TURNS + 2)
                    load = measure_visits(site, visits[kind], seconds // _TURNS).load
                    rates[kind].append(load.rate)
                    report.note(f"warm redirects, {kind}", load)
        ratio = statistics.mean(rates["five rules"]) / statistics.mean(rates["plain"])
        report.target("five rules / plain", ratio, ">=", 0.7)
