"""The site on granian's own interface, RSGI, which answers a redirect faster than its ASGI does.

Whatever is not a redirect is handed to the framework as an ASGI call.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from typing import Any

from granian.rsgi import HTTPProtocol, ProtocolClosed
from starlette.types import ASGIApp, Message, Scope

from linklet.base.errors import StoreError
from linklet.web.failures import MISS
from linklet.web.redirect import Redirects
from linklet.web.replies import Reply
from linklet.web.server.sockets import Connection, host_of

_NO_STORE = ("cache-control", "no-store")
_LAST_REQUESTS_SECONDS = 3

log = logging.getLogger(__name__)


class RsgiSite:
    def __init__(
        self, redirects: Redirects, framework: ASGIApp, on_stop: Callable[[], None]
    ) -> None:
        self._on_stop = on_stop
        self._redirects = redirects
        self._framework = framework

    def answer_at_once(self, scope: Any, protocol: HTTPProtocol) -> bool:
        """Send the redirect if it needs no waiting, and return whether it was sent."""
        if scope.method != "GET":
            return False
        url = self._redirects.location_at_once(
            scope.path, scope.query_string, scope.headers, host_of(scope.client)
        )
        if url is None:
            return False
        protocol.response_empty(302, [("location", url), _NO_STORE])
        return True

    async def __call__(self, scope: Any, protocol: HTTPProtocol) -> None:
        redirects = self._redirects
        path = redirects.local_path(scope.path)
        peer = host_of(scope.client)
        answer = await redirects.answer(scope.method, path, scope.query_string, scope.headers, peer)
        if isinstance(answer, str):
            protocol.response_empty(302, [("location", answer), _NO_STORE])
            return
        if isinstance(answer, Reply):
            protocol.response_bytes(answer.status, answer.headers, answer.body)
            return
        asgi_scope = {
            "type": "http",
            "asgi": {"version": "3.0", "spec_version": "2.4"},
            "http_version": scope.http_version,
            "method": scope.method,
            "scheme": scope.scheme,
            "path": path,
            "root_path": "",
            "query_string": scope.query_string.encode(),
            "headers": [(name.encode(), value.encode()) for name, value in scope.headers.items()],
            "client": (peer, 0),
            MISS: answer,
        }
        await _Exchange(scope, protocol).run(self._framework, asgi_scope)

    def __rsgi_del__(self, loop: asyncio.AbstractEventLoop) -> None:
        # At shutdown granian waits for open connections, but not for requests whose client left.
        if unfinished := asyncio.all_tasks(loop):
            loop.run_until_complete(asyncio.wait(unfinished, timeout=_LAST_REQUESTS_SECONDS))
        self._redirects.close()
        self._on_stop()


class _Exchange:
    """ASGI's `receive` and `send` for one RSGI request."""

    def __init__(self, scope: Any, protocol: HTTPProtocol) -> None:
        headers = scope.headers
        self._scope = scope
        self._protocol = protocol
        self._has_length = "content-length" in headers and "transfer-encoding" not in headers
        self._chunks: AsyncIterator[bytes] | None = None
        # Granian yields an empty chunk at a body's end and for its trailers. A further empty chunk
        # means that the client has disconnected.
        self._empty_chunks_left = 2 if "trailer" in headers else 1
        self._has_ended = False
        self._status = 500
        self._headers: list[tuple[str, str]] = []
        self._stream: Any = None
        self._connection: Connection | None = None

    async def run(self, app: ASGIApp, scope: Scope) -> None:
        try:
            await app(scope, self.receive, self.send)
        except ProtocolClosed:
            pass  # The client has left in the middle of a streamed answer.
        except Exception as error:
            if self._connection:
                self._connection.cut()
            # Starlette wraps an error that is raised after the response has started.
            if not isinstance(error.__cause__, StoreError):
                raise
            log.error("An answer was cut off: %s", error.__cause__)

    async def receive(self) -> Message:
        if self._has_ended:
            await self._protocol.client_disconnect()
            return {"type": "http.disconnect"}
        try:
            if self._has_length:
                # The framework has already checked Content-Length. A truncated body raises.
                chunk, self._has_ended = await self._protocol(), True
            else:
                self._chunks = self._chunks or aiter(self._protocol)
                # With a default, `anext` crashes Python 3.11 on this iterator.
                chunk = await anext(self._chunks)
                self._empty_chunks_left -= not chunk
                if self._empty_chunks_left < 0:
                    return {"type": "http.disconnect"}
        except StopAsyncIteration:
            chunk, self._has_ended = b"", True
        except ProtocolClosed:
            return {"type": "http.disconnect"}
        return {"type": "http.request", "body": chunk, "more_body": not self._has_ended}

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self._status = message["status"]
            self._headers = [
                (name.decode("latin-1"), value.decode("latin-1"))
                for name, value in message.get("headers", ())
            ]
        elif self._stream is None and not message.get("more_body"):
            self._protocol.response_bytes(self._status, self._headers, message.get("body", b""))
        else:
            if self._connection is None:
                self._connection = Connection(self._scope.client, self._scope.server)
                self._stream = self._protocol.response_stream(self._status, self._headers)
            await self._connection.wait_for_room()
            await self._stream.send_bytes(message.get("body", b""))
