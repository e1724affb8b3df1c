"""Clients that are slow, stop halfway or never read. Others are served, and each is let go."""

import http.client
import socket
import time
from contextlib import ExitStack, closing, suppress

import apsw
import psutil
import pytest

from linklet.store.protocols import Claim
from tests.faults.clients import URL
from tests.store.records import draft
from tests.support.site import Site, visit
from tests.support.waiting import eventually

# 20 MB to export, which is several times what the kernel holds for a connection.
LINKS, PADDING = 2500, "x" * 8000


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("slow")) as site:
        with site.open_app() as app:
            drafts = [draft(f"link{n}", url=f"{URL}{n}#{PADDING}") for n in range(LINKS)]
            app.store.links.add([Claim(one) for one in drafts])
        site.start().shorten(URL + PADDING, code="known")
        yield site


def head(site, line, *headers):
    key = f"authorization: {site.api.headers['authorization']}"
    lines = [f"{line} HTTP/1.1", "host: x", key, "content-type: application/json", *headers]
    return "\r\n".join([*lines, "", ""]).encode()


def opened(site, sent):
    connection = socket.create_connection(("127.0.0.1", site.port), timeout=60)
    connection.sendall(sent)
    return connection


def stalled(site):
    """What each kind of client sends before it stops."""
    return [
        b"",
        b"GET /known HTTP/1.1\r\nhost: x\r\nx-slow: ",
        b"GET /known HTTP/1.1\r\nhost: x\r\n\r\n",
        b"GET /known HTTP/1.1\r\nhost: x\r\ncontent-length: 9999\r\n\r\n{",
        head(site, "POST /api/v1/links", "content-length: 9999") + b"{",
        head(site, "POST /api/v1/links", "transfer-encoding: chunked") + b"ffff\r\n{",
    ]


def held(worker):
    """The client's port of each connection that the worker has."""
    connections = worker.net_connections()
    return {one.raddr.port for one in connections if one.status == psutil.CONN_ESTABLISHED}


def is_idle(process):
    before = process.cpu_times().user
    time.sleep(0.2)
    return process.cpu_times().user - before < 0.03


def test_stalled_clients_hold_up_nobody(site):
    with ExitStack() as clients:
        # Each kind alone is more than a worker has threads.
        for sent in stalled(site) * 50:
            clients.enter_context(opened(site, sent))
        with site.connect() as connection:
            assert visit(connection, "/known") == (302, URL + PADDING)
        assert site.shorten(URL + "beside")
    assert site.shorten(URL + "after")
    assert "Traceback" not in site.log


@pytest.mark.long
def test_every_stalled_or_dripping_client_is_let_go(site):
    [worker] = site.workers()
    unread = [b"GET /known HTTP/1.1\r\nhost: x\r\n\r\n" * 1500, head(site, "GET /api/v1/export")]
    with ExitStack() as stack:
        silent = [stack.enter_context(opened(site, sent)) for sent in stalled(site) + unread]
        dripping = [stack.enter_context(opened(site, sent)) for sent in stalled(site)[1:]]
        ports = {one.getsockname()[1] for one in silent + dripping}
        eventually(lambda: ports & held(worker))

        def still_held():
            for one in dripping:
                with suppress(OSError):
                    one.send(b"x")
            time.sleep(0.5)
            return ports & held(worker)

        eventually(lambda: not still_held(), 90)
    assert "Traceback" not in site.log


def test_an_export_goes_no_faster_than_it_is_read_and_one_that_fails_is_not_whole(site):
    [worker] = site.workers()
    request = head(site, "GET /api/v1/export")
    with opened(site, request) as leaving:
        assert leaving.recv(12) == b"HTTP/1.1 200"
    with (
        opened(site, request) as connection,
        http.client.HTTPResponse(connection) as answer,
        closing(apsw.Connection(str(site.folder / "data" / "linklet.db"))) as database,
    ):
        answer.begin()
        eventually(lambda: is_idle(worker))
        database.set_busy_timeout(60_000)
        database.execute("ALTER TABLE links RENAME TO away")
        try:
            # Had the export run ahead into the worker's memory, it would be whole.
            with pytest.raises((http.client.IncompleteRead, ConnectionError)):
                answer.read()
            eventually(lambda: "An answer was cut off" in site.log)
        finally:
            database.execute("ALTER TABLE away RENAME TO links")
    assert site.api.get("/export").text.count(PADDING) == LINKS + 1
    assert "Traceback" not in site.log


@pytest.mark.parametrize(
    ("headers", "end", "is_whole"),
    [
        ([], b"0\r\n\r\n", True),
        (["trailer: x-sum"], b"0\r\nx-sum: 1\r\n\r\n", True),
        ([], b"not a size\r\n", False),
        ([], b"5\r\n  ", False),
    ],
)
def test_a_chunked_body_that_breaks_off_after_whole_json_makes_no_link(
    site, headers, end, is_whole
):
    code = f"chunked-{end.hex()}"
    body = f'{{"url": "{URL}", "code": "{code}"}}'.encode()
    request = head(site, "POST /api/v1/links", "transfer-encoding: chunked", *headers)
    with opened(site, request + b"%x\r\n%s\r\n%s" % (len(body), body, end)) as connection:
        if not is_whole:
            time.sleep(0.1)  # For the server to take what it has been sent.
            connection.shutdown(socket.SHUT_WR)
        assert (b" 201 " in connection.recv(100)) == is_whole
    # Creates go in order, so one that outlived its connection is done after this.
    site.shorten(URL, reuse=False)
    assert site.api.get(f"/links/{code}").status_code == (200 if is_whole else 404)
