"""The site as an ASGI application, for mounting in someone else's server."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from linklet.app import App
from linklet.base.errors import LinkletError
from linklet.web.failures import MISS
from linklet.web.framework import build_framework
from linklet.web.redirect import Redirects
from linklet.web.replies import redirect


class AsgiHeaders(Headers):
    get_all = Headers.getlist


class AsgiSite:
    """Answers redirects itself, and passes every other request to the framework."""

    def __init__(self, redirects: Redirects, framework: ASGIApp) -> None:
        self._redirects = redirects
        self._framework = framework

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._framework(scope, receive, send)
            return
        path, root = scope["path"], scope.get("root_path", "")
        if root and path.startswith(root + "/"):
            path = path.removeprefix(root)
        else:
            path = self._redirects.local_path(path)
        query = scope["query_string"].decode(errors="replace")
        peer = scope["client"][0] if scope.get("client") else ""
        answer = await self._redirects.answer(
            scope["method"], path, query, AsgiHeaders(scope=scope), peer
        )
        if isinstance(answer, LinkletError) or answer is None:
            await self._framework(
                {**scope, "path": path, "root_path": "", MISS: answer}, receive, send
            )
            return
        reply = redirect(302, answer) if isinstance(answer, str) else answer
        headers = [(name.encode(), value.encode()) for name, value in reply.headers]
        headers.append((b"content-length", b"%d" % len(reply.body)))
        await send({"type": "http.response.start", "status": reply.status, "headers": headers})
        body = b"" if scope["method"] == "HEAD" else reply.body
        await send({"type": "http.response.body", "body": body})


@contextmanager
def embedded_site(app: App) -> Iterator[AsgiSite]:
    """Yield the site, and run in threads the background jobs that `serve` gives to a process."""
    # A mounted application gets no lifespan events, so start-up happens here.
    app.store.maintenance.announce_server()
    redirects = Redirects(app)
    stop = threading.Event()
    threads = [
        threading.Thread(target=job, args=(stop.wait,), daemon=True)
        for job in app.background_jobs()
    ]
    for thread in threads:
        thread.start()
    try:
        yield AsgiSite(redirects, build_framework(app, is_mounted=True))
    finally:
        stop.set()
        redirects.close()
        for thread in threads:
            thread.join()
        app.aggregator.drain()
