"""Every request here goes to a mock on loopback."""

import gzip
import shutil
import ssl
import subprocess
import tracemalloc

import pytest

from linklet.app import App
from linklet.fetching import http_client
from linklet.fetching.http_client import MAX_BYTES, MAX_REDIRECTS, RequestFailed
from linklet.settings import Settings
from tests.support.cast import ADMIN
from tests.support.destination import FETCHING, Destination

HEAD = b"HTTP/1.1 200 OK\r\n"


@pytest.fixture
def store_address():
    return "sqlite"


@pytest.fixture
def mock():
    with Destination() as destination:
        yield destination


@pytest.fixture
def app(open_app):
    return open_app(**FETCHING)


@pytest.fixture
def get(app):
    return app.http_client.request


def test_redirects_are_followed_with_no_cookie_or_credentials(get, mock):
    mock.page("/end?a=%2F&f[]=|", b"Hello", 404, {"X-One": "1", "x-one": "2"})
    mock.redirect("/start", "end?a=%2F&f[]=|#top")
    answer = get(f"http://me:pw@localhost:{mock.server_port}/start")
    assert (answer.status, answer.body, answer.headers["x-one"]) == (404, b"Hello", "1, 2")
    assert len(answer.urls) == 2
    for _, headers in mock.requests:
        assert headers["host"] == f"localhost:{mock.server_port}"
        assert (headers["cookie"], headers["authorization"]) == (None, None)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "0x7f.1", "[::ffff:127.0.0.1]"])
def test_by_default_loopback_gets_no_connection(tmp_path, mock, host):
    with (
        App(Settings.parse({"data_dir": tmp_path})) as app,
        pytest.raises(RequestFailed, match="no public address"),
    ):
        app.http_client.request(f"http://{host}:{mock.server_port}/")
    assert mock.connections == 0


def test_a_redirect_is_checked_like_the_first_url(app, get, mock):
    with Destination("127.0.0.2") as inner:
        with pytest.raises(RequestFailed, match="no public address"):
            get(mock.redirect("/in", inner.page("/")))
        assert inner.connections == 0
    app.blocklist.block(ADMIN, "localhost")
    for location, reason in {
        f"http://localhost:{mock.server_port}/": "blocked",
        f"ftp://127.0.0.1:{mock.server_port}/": "not http",
        "http://[": "not a URL",
    }.items():
        with pytest.raises(RequestFailed, match=reason):
            get(mock.redirect("/in", location))
    assert mock.connections == 4


def test_a_name_is_looked_up_once_and_only_its_allowed_addresses_are_tried(get, mock, monkeypatch):
    real, names = http_client.socket.getaddrinfo, []

    def look_up(host, *arguments, **options):
        names.append(host)
        hosts = [host] if host == "127.0.0.1" else ["127.0.0.2", "127.0.0.1"]
        return [entry for one in hosts for entry in real(one, *arguments, **options)]

    mock.page("/", b"Outer")
    with http_client.socket.create_server(("127.0.0.2", mock.server_port)):
        monkeypatch.setattr(http_client.socket, "getaddrinfo", look_up)
        assert get(f"http://two.example:{mock.server_port}/").body == b"Outer"
    assert names.count("two.example") == 1


def test_a_loop_of_redirects_ends_and_a_post_follows_none(get, mock):
    url = mock.redirect("/", "/")
    assert get(url, "POST", content=b"{}").status == 302
    with pytest.raises(RequestFailed, match="redirects more than"):
        get(url)
    assert len(mock.requests) == 1 + 1 + MAX_REDIRECTS


@pytest.mark.parametrize(
    ("start", "drop"), [(b"", b""), (HEAD, b"x"), (HEAD + b"\r\n", b"x")], ids=str
)
def test_a_server_that_is_silent_or_drips_is_cut_off(get, mock, monkeypatch, start, drop):
    def drip(send):
        send(start)
        while not mock.released.wait(0.02):
            send(drop)

    monkeypatch.setattr(http_client, "MAX_SECONDS", 0.4)
    with pytest.raises(RequestFailed, match="no whole answer within"):
        get(mock.raw("/", drip))


def test_a_resolver_that_hangs_is_given_up(get, mock, monkeypatch):
    monkeypatch.setattr(http_client, "MAX_SECONDS", 0.2)
    monkeypatch.setattr(
        http_client.socket, "getaddrinfo", lambda *_, **__: mock.released.wait() and []
    )
    with pytest.raises(RequestFailed, match="no whole answer within"):
        get(mock.url)


def test_an_endless_body_is_cut(get, mock):
    def flood(send):
        send(HEAD + b"\r\n")
        while True:
            send(b"x" * 50_000)

    assert get(mock.raw("/", flood)).body == b"x" * MAX_BYTES


def test_a_compressed_body_is_cut_before_it_fills_memory(get, mock):
    get(mock.page("/warm"))
    url = mock.page("/", gzip.compress(b"x" * 40 * MAX_BYTES), headers={"content-encoding": "gzip"})
    tracemalloc.start()
    try:
        body, (_, peak) = get(url).body, tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert body == b"x" * MAX_BYTES
    assert peak < 8 * MAX_BYTES


@pytest.mark.parametrize(
    "sent", [b"", b"SSH-2.0\r\n\r\n", HEAD + b"content-encoding: gzip\r\n\r\nplain"], ids=str
)
def test_a_broken_answer_is_a_failure(get, mock, sent):
    with pytest.raises(RequestFailed, match="request failed"):
        get(mock.raw("/", lambda send: send(sent)))


def test_proxy_variables_are_ignored(get, mock, monkeypatch):
    with Destination() as proxy:
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert get(mock.page("/", b"Direct")).body == b"Direct"
        assert proxy.connections == 0


def test_with_fetch_pages_off_there_is_no_request(open_app, mock):
    with pytest.raises(RequestFailed, match="fetch_pages"):
        open_app(fetch_networks="127.0.0.1").http_client.request(mock.page("/"))
    assert mock.connections == 0


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_a_certificate_is_checked_against_the_name(open_app, tmp_path, monkeypatch):
    command = """openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key
                 -out cert -subj /CN=localhost -addext subjectAltName=DNS:localhost"""
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    with Destination(tls=tls) as mock:
        by_address = mock.page("/", b"Secure")
        by_name = by_address.replace("127.0.0.1", "localhost")
        with pytest.raises(RequestFailed, match="CERTIFICATE_VERIFY_FAILED"):
            open_app(**FETCHING).http_client.request(by_name)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
        get = open_app(**FETCHING).http_client.request
        assert get(by_name).body == b"Secure"
        with pytest.raises(RequestFailed, match="CERTIFICATE_VERIFY_FAILED"):
            get(by_address)
