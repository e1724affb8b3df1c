"""The home, tag and search pages with 1,000,000 links against 100,000."""

import random
import statistics
import time
from contextlib import contextmanager

from bench import workload
from bench.load import seconds_for
from bench.redirects import LINKS, MANY_LINKS
from bench.serving import open_app, running
from bench.stores import RECORD_TYPES, empty_store
from linklet.models.account import FIRST_ADMIN
from linklet.visits.hit import Hit
from tests.support.site import Site

_READS = 31
_BATCH = 5000
_PAGES = {
    "home": "/",
    "home, newest": "/?show=new",
    "a tag of 10% of the links": "/-/tags/common",
    "a tag of 0.2%": "/-/tags/topic7",
    "search, a word in 19%": "/-/search?q=guide",
    "search, two such words": "/-/search?q=guide+video",
    "search, the start of one": "/-/search?q=gui",
    "search, a word in 0.02%": "/-/search?q=site4322",
    "search, no match": "/-/search?q=nowhere",
    "search, the start of 1,111 words": "/-/search?q=site1",
}


def run(folder, seconds, report):
    for kind in RECORD_TYPES:
        with (
            _seeded(kind, folder / f"{kind}-few", LINKS) as few,
            _seeded(kind, folder / f"{kind}-many", MANY_LINKS) as many,
            running(few),
            running(many),
        ):
            for name, path in _PAGES.items():
                # The two take turns, so that a slow moment of the machine falls on both.
                turns = [(_read(few, path), _read(many, path)) for _ in range(_READS)]
                small, large = (statistics.median(one) * 1000 for one in zip(*turns, strict=True))
                report.target(
                    f"{kind}, {name}: {small:.1f} and {large:.1f} ms", large / small, "<=", 2
                )


@contextmanager
def _seeded(kind, folder, count):
    with (
        empty_store(kind, folder, cache_gb=4) as store,
        Site(folder / "site", store=store.address, access="open") as site,
    ):
        with open_app(site) as app:
            _add_links(app, range(count))
        yield site


def _add_links(app, numbers):
    """Half are public, all have a tag, and one in ten has a visit."""
    rng, now = random.Random(1), int(time.time())
    for start in range(0, len(numbers), _BATCH):
        items = [
            {
                "url": workload.url(number),
                "public": rng.random() < 0.5,
                "tags": [f"topic{rng.randrange(500)}", *["common"] * (rng.random() < 0.1)],
            }
            for number in numbers[start : start + _BATCH]
        ]
        visited = app.shortener.shorten_all(FIRST_ADMIN, items)[::10]
        hits = [Hit(one.record.id, now, False, workload.AGENTS[0], 1) for one in visited]
        app.counting.count_hits(f"at {numbers[start]}", hits)
        app.store.visit_totals.finish(f"at {numbers[start]}")


def _read(site, path):
    def read():
        page = site.visitor.get(path).raise_for_status()
        if ("<td>" in page.text) == ("nowhere" in path):
            raise RuntimeError(f"{path} does not show what it should.")

    return seconds_for(read)
