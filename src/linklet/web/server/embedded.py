"""The site inside someone else's ASGI server. Threads do what `serve` gives to processes."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from linklet.app import App
from linklet.web.framework import build_framework
from linklet.web.redirect import Redirects
from linklet.web.server.asgi import AsgiSite


@contextmanager
def embedded_site(app: App) -> Iterator[AsgiSite]:
    # A mounted application gets no lifespan events, so the work starts here.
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
