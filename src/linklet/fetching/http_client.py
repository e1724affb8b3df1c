"""Every request that the server makes to another one, under limits and an address policy."""

import socket
import threading
import time
import zlib
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ada_url import URL

from linklet.base.errors import quoted
from linklet.base.version import VERSION
from linklet.fetching.response import REDIRECTS, FetchResponse

# httpx is imported where it is used, so that a server that fetches nothing saves its memory.
if TYPE_CHECKING:
    import httpx

MAX_SECONDS = 10
MAX_BYTES = 1 << 20
MAX_REDIRECTS = 5
USER_AGENT = f"Mozilla/5.0 (compatible; Linklet/{VERSION}; bot)"
_ANYTHING = {"accept": "text/html,*/*;q=0.8"}


class RequestFailed(Exception):
    """The request was not allowed, or got no usable answer in time."""


class RequestRefused(RequestFailed):
    """Linklet did not allow the request, so nothing is known about the other server."""


class _Deadline:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self.at = time.monotonic() + seconds

    def left(self) -> float:
        if (seconds := self.at - time.monotonic()) <= 0:
            raise RequestFailed(f"There was no whole answer within {self._seconds} s.")
        return seconds


class SafeHttpClient:
    """Makes requests under an address policy, with no cookies or proxy. Thread-safe."""

    def __init__(
        self, *, is_on: bool, may_connect: Callable[[str], bool], blocks: Callable[[str], bool]
    ) -> None:
        self.is_on = is_on
        self.may_connect = may_connect
        self._blocks = blocks

    def request(
        self,
        url: str,
        method: str = "GET",
        headers: Mapping[str, str] = {},
        content: bytes | None = None,
    ) -> FetchResponse:
        """Return the response, whatever its status, cut at MAX_BYTES. Raises RequestFailed.

        Only GET and HEAD follow redirects, and they send `headers` to each host on the way.
        """
        deadline = _Deadline(MAX_SECONDS)
        urls: list[str] = []
        while len(urls) <= MAX_REDIRECTS:
            target = self._target(url, urls[-1] if urls else None)
            urls.append(target.href)
            with self._exchange(target, method, headers, content, deadline) as response:
                status, url = response.status_code, response.headers.get("location", "")
                if not (url and status in REDIRECTS and method in ("GET", "HEAD")):
                    body = _body(response, MAX_BYTES)
                    return FetchResponse(tuple(urls), status, dict(response.headers), body)
        raise RequestFailed(f"It redirects more than {MAX_REDIRECTS} times.")

    def ask(
        self,
        url: str,
        method: str,
        headers: Mapping[str, str],
        content: bytes | None,
        *,
        seconds: float,
        max_bytes: int,
    ) -> FetchResponse:
        """Make one request and follow no redirect, so that it can safely carry a credential."""
        target, deadline = self._target(url, None), _Deadline(seconds)
        with self._exchange(target, method, headers, content, deadline) as got:
            return FetchResponse(
                (target.href,), got.status_code, dict(got.headers), _body(got, max_bytes)
            )

    def knock(self, url: str) -> tuple[int, str | None]:
        """Send one GET, and return its status and redirect target, without reading the body."""
        target = self._target(url, None)
        # Not HEAD, which many servers answer wrongly.
        with self._exchange(target, "GET", _ANYTHING, None, _Deadline(MAX_SECONDS)) as got:
            status, location = got.status_code, got.headers.get("location")
        is_redirect = location and status in REDIRECTS
        return status, self._target(location, target.href).href if is_redirect else None

    def _target(self, text: str, base: str | None) -> URL:
        if not self.is_on:
            raise RequestRefused("This server makes no requests: fetch_pages is false.")
        try:
            url = URL(text, base)
        except ValueError:
            raise RequestRefused(f"{quoted(text)} is not a URL.") from None
        if url.protocol not in ("http:", "https:"):
            raise RequestRefused(f"The scheme {quoted(url.protocol)} is not http or https.")
        if self._blocks(url.href):
            raise RequestRefused(f"The host {quoted(url.hostname)} is blocked.")
        return url

    @contextmanager
    def _exchange(
        self,
        url: URL,
        method: str,
        headers: Mapping[str, str],
        content: bytes | None,
        deadline: _Deadline,
    ) -> Iterator["httpx.Response"]:
        import httpx

        try:
            addresses = self._addresses(url.hostname.strip("[]"), deadline)
            # A new transport each time: a pool would share connections among hosts with one
            # address.
            with httpx.HTTPTransport(verify=self._tls) as transport, _cut_off(deadline) as trace:
                for tried, address in enumerate(addresses, 1):
                    request = _request(url, address, method, headers, content)
                    left = deadline.left()
                    # An address that drops packets must leave time for the next.
                    share = left if tried == len(addresses) else left / 3
                    timeout = httpx.Timeout(left, connect=share).as_dict()
                    request.extensions.update(timeout=timeout, trace=trace)
                    try:
                        response = transport.handle_request(request)
                        break
                    except (httpx.ConnectError, httpx.ConnectTimeout):
                        if tried == len(addresses):
                            raise
                with closing(response):
                    yield response
            # A body with no stated length seems complete when it is cut off, so check the deadline.
            deadline.left()
        except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError, zlib.error) as error:
            deadline.left()
            raise RequestFailed(f"The request failed: {quoted(str(error))}.") from error

    def _addresses(self, host: str, deadline: _Deadline) -> list[str]:
        """Resolve a host to its allowed addresses. Connecting to these prevents DNS rebinding."""
        found: Future[list[str]] = Future()

        def look_up() -> None:
            try:
                entries = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
                found.set_result([str(entry[4][0]) for entry in entries])
            except (OSError, UnicodeError) as error:
                found.set_exception(error)

        # The system's resolver takes no timeout.
        threading.Thread(target=look_up, name="linklet-dns", daemon=True).start()
        if allowed := list(filter(self.may_connect, found.result(deadline.left()))):
            return allowed
        raise RequestRefused(f"The host {quoted(host)} has no public address.")

    @cached_property
    def _tls(self) -> Any:
        import httpx

        return httpx.create_ssl_context()


def _request(
    url: URL, address: str, method: str, headers: Mapping[str, str], content: bytes | None
) -> "httpx.Request":
    import httpx

    port = int(url.port) if url.port else None
    # httpcore would take port 0 for no port, and connect to the default one.
    if port == 0:
        raise RequestFailed("Nothing listens on port 0.")
    return httpx.Request(
        method,
        httpx.URL(scheme=url.protocol[:-1], host=address, port=port),
        headers={"host": url.host, "user-agent": USER_AGENT, "accept-encoding": "gzip", **headers},
        content=content,
        extensions={
            "target": (url.pathname + url.search).encode(),
            "sni_hostname": url.hostname.strip("[]").removesuffix("."),
        },
    )


@contextmanager
def _cut_off(deadline: _Deadline) -> Iterator[Callable[[str, dict[str, Any]], None]]:
    """Yield an httpx trace hook that shuts each connection down at the deadline.

    The timeouts of httpx apply to single reads, so a server that sends slowly never trips them.
    """

    def shut_down(connection: socket.socket) -> None:
        with suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)

    def trace(event: str, details: dict[str, Any]) -> None:
        if event == "connection.connect_tcp.complete":
            # Duplicate the socket, because TLS takes over the original.
            connection = stack.enter_context(details["return_value"].get_extra_info("socket").dup())
            timer = threading.Timer(deadline.at - time.monotonic(), shut_down, [connection])
            timer.daemon = True
            timer.start()
            stack.callback(timer.join)
            stack.callback(timer.cancel)

    with ExitStack() as stack:
        yield trace


def _body(response: "httpx.Response", max_bytes: int) -> bytes:
    """Read and decompress at most `max_bytes`. httpx would inflate each chunk with no limit."""
    coding = response.headers.get("content-encoding", "").strip().lower()
    if coding not in ("", "identity", "gzip", "x-gzip"):
        return b""
    gzip = zlib.decompressobj(zlib.MAX_WBITS | 16) if coding.endswith("gzip") else None
    body, received = bytearray(), 0
    for chunk in response.iter_raw():
        room = max_bytes - len(body)
        body += gzip.decompress(chunk, room) if gzip else chunk[:room]
        received += len(chunk)
        if max(received, len(body)) >= max_bytes:
            break
    return bytes(body)
