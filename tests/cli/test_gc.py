import json
import signal
import subprocess
import time
from contextlib import contextmanager

import pytest

from linklet.models.clock_skew import ClockRecord
from tests.support.cast import ADMIN, OTHER_URL, URL, listed, shorten
from tests.support.site import LINKLET
from tests.support.waiting import eventually


@pytest.fixture
def app(open_app, clock):
    """Makes links in 2001, so that any other process sees their time as long past."""
    clock.now = 1e9
    return open_app(split_urls=True)


@pytest.fixture
def site(new_site, app):
    return new_site(store=app.settings.store, data_dir=app.settings.data_dir, gc_interval=1)


@contextmanager
def collecting(site):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*LINKLET, "gc"], env=site.environment, cwd=site.folder, **pipes) as gc:
        try:
            yield gc
        finally:
            gc.kill()


def test_gc_once_keeps_expired_links_until_it_is_told_and_says_what_it_did(site, app):
    kept = shorten(app).code
    shorten(app, ttl=5)
    app.links.delete(ADMIN, shorten(app, OTHER_URL).code)
    assert "The clock is ahead" in site.run("gc", "--once").stderr
    result = site.run("gc", "--once", "--trust-clock")
    assert (
        result.stdout == "Removed expired links: 0; unused URL parts: 2; erased from the trash: 1\n"
    )
    assert "Set keep_expired" in result.stderr
    site.settings["keep_expired"] = 0
    result = site.run("gc", "--once", "--json")
    assert (json.loads(result.stdout), result.stderr) == ({"links": 1, "parts": 0, "erased": 0}, "")
    assert listed(app) == [kept]
    assert app.links.expand(kept) == URL


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_gc_collects_again_and_again_until_it_is_stopped(site, open_app, stop):
    # Parts that were stamped in 2001 could be collected before their link is stored.
    app = open_app(split_urls=False)
    site.settings["keep_expired"] = 0
    app.store.maintenance.set_clock(ClockRecord(time.time(), time.time()))
    with collecting(site) as gc:
        for _ in range(2):
            shorten(app, ttl=5)
            assert gc.stdout.readline().startswith("Removed expired links: 1;")
            assert listed(app) == []
        gc.send_signal(stop)
        output, errors = gc.communicate(timeout=20)
    assert (gc.returncode, output, errors) == (0, "", "")


def test_the_server_collects_by_itself(site, app):
    site.settings |= {"codes": "shortest", "default_ttl": 1}
    site.start()
    lasting, brief = site.shorten(ttl=3600), site.shorten(URL)
    assert (lasting["code"], brief["code"]) == ("a", "b")
    eventually(lambda: site.visitor.get("/b").status_code == 404)
    assert site.shorten(OTHER_URL, ttl=3600)["code"] == "b"
    assert site.visitor.get("/b").headers["location"] == OTHER_URL
    assert site.visitor.get("/a").status_code == 302
