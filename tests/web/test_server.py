import json
import os
import signal
import socket

import pytest

from tests.support.site import free_port, has_ended, is_listening, visit
from tests.support.waiting import eventually

URL = "https://example.com/"


def complaints(site, since):
    return site.log.removeprefix(since).splitlines()


def start_with_a_link(site, workers=1):
    site.run("shorten", URL, "--code", "a")
    site.start("--workers", workers)
    eventually(lambda: len(site.workers()) == workers)
    return site


def visit_once(site):
    with site.connect() as connection:
        assert visit(connection, "/a") == (302, URL)


def test_it_prints_its_store_its_address_and_a_sign_in_link_that_works_once(new_site):
    site = new_site(base_url=None)
    port, site.settings["port"] = site.port, free_port()
    site.start("--port", port, "--host", "127.0.0.1")
    store, address, _ = site.log.splitlines()
    assert str(site.folder / "data" / "linklet.db") in store
    assert f"running at http://localhost:{port} " in address
    path = site.sign_in_link.removeprefix(f"http://localhost:{port}")
    assert [site.visitor.post(path).status_code for _ in range(2)] == [303, 401]


def test_a_port_that_another_program_has_is_refused_before_a_store_is_made(new_site):
    site = new_site()
    with socket.create_server(("127.0.0.1", site.port)):
        result = site.run("serve", check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr == (
        f"linklet: Cannot listen on 127.0.0.1, port {site.port}: Address already in use.\n"
    )
    assert not (site.folder / "data").exists()


def test_a_port_that_another_linklet_has_is_refused(site, new_site):
    result = new_site(port=site.port).run("serve", check=False)
    assert result.returncode == 1
    assert "Address already in use" in result.stderr


def test_the_children_end_with_a_killed_parent(new_site):
    site = start_with_a_link(new_site(), workers=2)
    parent, *children = site.processes()
    assert len(children) >= 3
    parent.kill()
    try:
        eventually(lambda: all(map(has_ended, children)))
        eventually(lambda: not is_listening(site.port))
    finally:
        site.kill()


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.kill, signal.SIGTERM), (os.killpg, signal.SIGTERM), (os.killpg, signal.SIGINT)],
    ids=["kill", "systemd", "ctrl-c"],
)
def test_a_stop_is_silent_and_counts_the_last_visits(new_site, send, number):
    site = start_with_a_link(new_site(), workers=2)
    processes, log = site.processes(), site.log
    for _ in range(49):
        visit_once(site)
    with site.connect() as left_open:
        visit(left_open, "/a")
        send(site.process.pid, number)
        assert site.process.wait(60) == 0
    assert complaints(site, since=log) == []
    eventually(lambda: all(map(has_ended, processes)))
    assert json.loads(site.run("show", "a", "--json").stdout)["visits"] == 50


def test_a_stop_right_after_the_start_is_silent(new_site):
    site = new_site().start("--workers", 2)
    log = site.log
    assert site.stop() == 0
    assert complaints(site, since=log) == []


def test_a_log_gets_no_sign_in_link_once_someone_has_signed_in(new_site):
    site = new_site().start()
    assert site.visitor.post(site.sign_in_link).status_code == 303
    site.stop()
    assert "/-/login/" not in site.start().log
    assert "`linklet login`" in site.log
