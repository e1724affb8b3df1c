"""`linklet serve`: a parent that supervises granian's workers and one background process.

The parent holds no store while it has children, because a connection must not cross a fork.
"""

import gc
import logging
import multiprocessing
import os
import resource
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from functools import partial
from multiprocessing.context import ForkProcess, SpawnProcess
from multiprocessing.process import BaseProcess
from typing import TypeVar

from granian.constants import HTTPModes, Interfaces, RuntimeModes
from granian.http import HTTP1Settings
from granian.log import LogLevels

from linklet import logs
from linklet.app import App
from linklet.base.errors import InvalidInput, StoreError
from linklet.settings import Settings
from linklet.web.server.shortcut import try_first
from linklet.web.server.sockets import drop_stalled_clients
from linklet.web.server.workers import Server

MAX_HEADER_BYTES = 64 << 10
_HEADER_SECONDS = 30
_MAX_CONNECTIONS = 8192
_STOP_SECONDS = 5

T = TypeVar("T")

log = logging.getLogger(__name__)


def check_port(host: str, port: int) -> str:
    """Return the address that `host` names. Granian would share a busy port without a word."""
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        socket.create_server(address[:2], family=family).close()
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        reason = reason.partition(" (while")[0]
        raise InvalidInput(f"Cannot listen on {host}, port {port}: {reason}.") from None
    return str(address[0])


def serve(settings: Settings, on_ready: Callable[[], None]) -> None:
    """Serve until SIGTERM or SIGINT, then count what is left in the spool."""
    host = check_port(settings.host, settings.port)
    _raise_file_limit()
    server = Server(
        "linklet",
        address=host,
        port=settings.port,
        interface=Interfaces.RSGI,
        workers=settings.workers,
        http=HTTPModes.http1,
        websockets=False,
        runtime_mode=RuntimeModes.mt,
        backpressure=_MAX_CONNECTIONS,
        http1_settings=HTTP1Settings(
            header_read_timeout=_HEADER_SECONDS * 1000, max_buffer_size=MAX_HEADER_BYTES
        ),
        workers_kill_timeout=_STOP_SECONDS,
        log_level=LogLevels.warning,
        log_dictconfig=logs.configuration(settings.log_format),
    )
    # Objects that the collector never visits stay in pages shared with the children.
    gc.freeze()
    background = _Supervisor(partial(_as_child, _run_background, settings, os.getpid()))
    threading.Thread(
        target=_when_listening, args=(host, settings.port, on_ready), daemon=True
    ).start()
    try:
        load = partial(_as_child, _load_site, settings, os.getpid())
        server.serve(target_loader=load, wrap_loader=False)
    finally:
        background.stop()
        # Visits that the store cannot take now stay in the spool for the next start.
        with suppress(StoreError), App(settings) as app:
            app.aggregator.drain()


class _Supervisor:
    """Keeps one process running. Its work is safe to kill at any moment."""

    def __init__(self, target: Callable[[], None]) -> None:
        self._target = target
        self._stopping = threading.Event()
        self._lock = threading.Lock()
        self._process = self._start()
        threading.Thread(target=self._watch, daemon=True).start()

    def stop(self) -> None:
        with self._lock:
            self._stopping.set()
            self._process.kill()
            self._process.join()

    def _start(self) -> BaseProcess:
        # A fork server, the default since Python 3.14, would stand between child and parent.
        is_fork = multiprocessing.get_start_method() == "fork"
        kind = ForkProcess if is_fork else SpawnProcess
        process = kind(target=self._target, daemon=True)
        process.start()
        return process

    def _watch(self) -> None:
        while not self._stopping.wait(1):
            with self._lock:
                if not self._stopping.is_set() and not self._process.is_alive():
                    log.error("The background process ended. Starting another.")
                    self._process = self._start()


def _as_child(work: Callable[[Settings, int], T], settings: Settings, parent: int) -> T:
    with logs.child_process(settings.log_format):
        return work(settings, parent)


def _load_site(settings: Settings, parent: int) -> Callable[..., object]:
    # Until granian sets the worker's handler, the one inherited from the parent ignores a stop.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _end_with(parent)
    _let_threads_finish_their_turn()
    # Imported by the parent, the framework would be in memory twice: a worker writes to its pages.
    from linklet.web.framework import build_framework
    from linklet.web.redirect import Redirects
    from linklet.web.server.rsgi import RsgiSite

    app = _when_possible(partial(App, settings))
    _when_possible(app.store.maintenance.announce_server)
    redirects = _when_possible(partial(Redirects, app))
    site = RsgiSite(redirects, build_framework(app), on_stop=app.close)
    try_first(site.answer_at_once)
    threading.Thread(target=drop_stalled_clients, daemon=True).start()
    return site


def _run_background(settings: Settings, parent: int) -> None:
    # Terminals and systemd signal every process; this one waits for the workers to finish.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    _end_with(parent)
    # A batch makes objects by the ten thousand, none of them in a cycle.
    gc.set_threshold(100_000)
    jobs = _when_possible(partial(App, settings)).background_jobs()
    pool = ThreadPoolExecutor(len(jobs))
    # No job returns. One that raises ends the process, which the parent then starts again.
    ended = next(as_completed(pool.submit(job, threading.Event().wait) for job in jobs))
    log.error("A background job failed.", exc_info=ended.exception())
    os._exit(1)


def _when_possible(start: Callable[[], T]) -> T:
    """A child that is started again during an outage waits for the store."""
    while True:
        try:
            return start()
        except StoreError as error:
            log.error("Waiting for the store: %s", error)
            time.sleep(_STOP_SECONDS)


def _end_with(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.25)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _when_listening(host: str, port: int, then: Callable[[], None]) -> None:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    while True:
        with suppress(OSError), socket.create_connection((host, port), timeout=1):
            break
        time.sleep(0.02)
    then()


def _let_threads_finish_their_turn() -> None:
    """Granian passes each request through three threads. If a thread that wakes does not preempt
    the one that woke it, they work in batches and switch far less when they share a core."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def _raise_file_limit() -> None:
    """Idle connections must not be able to use up the descriptors that the store needs."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _MAX_CONNECTIONS + 1024
    if hard != resource.RLIM_INFINITY:
        wanted = min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
