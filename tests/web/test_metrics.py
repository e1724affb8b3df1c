import asyncio
from contextlib import suppress

import httpx

from linklet import Linklet
from linklet.base.version import VERSION
from tests.support.metrics import samples
from tests.support.site import visit
from tests.support.waiting import eventually


def scrape(site):
    with suppress(httpx.TransportError):
        answer = site.api.get(f"{site.url}/-/metrics")
        assert answer.headers["content-type"].startswith("text/plain; version=0.0.4")
        return samples(answer.text)
    return {}


def shows(site, expected):
    eventually(lambda: expected.items() <= scrape(site).items(), 60)


def test_the_counts_are_those_of_all_workers_and_outlast_them(new_site):
    site = new_site().start("--workers", 2)
    site.shorten(code="menu")
    site.shorten(code="onward", forward_query=True)
    site.shorten(code="locked", password="a long password")
    site.api.delete(f"/links/{site.shorten(reuse=False, code='over')['code']}")
    eventually(lambda: len(site.workers()) == 2)
    sent = 0

    def each_worker_has_missed_its_cache():
        nonlocal sent
        with site.connect() as connection:
            sent += visit(connection, "/menu")[0] == 302
        return scrape(site)["cache_misses_total"] >= 2

    eventually(each_worker_has_missed_its_cache, 60)
    for code in ("onward", "locked", "over", "absent", "absent"):
        site.visitor.get(f"/{code}")
    site.visitor.get("/-/absent")
    expected = {
        "redirects_total redirected": sent,
        "redirects_total steered": 1,
        "redirects_total form": 1,
        "redirects_total gone": 1,
        "redirects_total not_found": 2,
        "redirects_total failed": 0,
        "requests_total 4xx": 1,
        "visits_counted_total": sent + 1,
        "spool_age_seconds": 0,
        "store_up": 1,
        f"build_info {VERSION}": 1,
    }
    shows(site, expected)

    killed = site.workers()[0]
    killed.kill()
    eventually(lambda: len(set(site.workers()) - {killed}) == 2, 60)
    for _ in range(6):
        with site.connect() as connection:
            assert visit(connection, "/menu")[0] == 302
    more = {"redirects_total redirected": sent + 6, "visits_counted_total": sent + 7}
    shows(site, expected | more)

    seen = scrape(site)
    requests = sum(value for name, value in seen.items() if name.startswith("requests_total"))
    assert requests == seen["request_duration_seconds_count"]
    assert requests == seen["request_duration_seconds_bucket +Inf"]
    assert seen["collector_last_run_timestamp_seconds"] > 0
    assert [name for name in seen if "menu" in name or "absent" in name or "127." in name] == []


def test_a_mounted_site_has_metrics_which_a_setting_makes_public(tmp_path):
    async def browse(site):
        transport = httpx.ASGITransport(site)
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            return [await client.get(path) for path in ("/menu", "/menu", "/-/metrics")][-1]

    with Linklet(data_dir=tmp_path, fetch_pages=False) as links:
        links.shorten("https://example.com/", code="menu")
        assert asyncio.run(browse(links.asgi())).json()["status"] == 401
    with Linklet(data_dir=tmp_path, fetch_pages=False, metrics="public") as links:
        seen = samples(asyncio.run(browse(links.asgi())).text)
    assert (seen["redirects_total redirected"], seen["cache_misses_total"]) == (4, 2)
