"""`linklet serve`: a parent that supervises granian's workers and one background process.

The parent keeps no store open while it has children: a database connection must not cross a fork.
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
from linklet.web.server.granian_patches import Server, try_first
from linklet.web.server.sockets import drop_stalled_clients

MAX_HEADER_BYTES = 64 << 10
_HEADER_SECONDS = 30
_MAX_CONNECTIONS = 8192
_STOP_SECONDS = 5

T = TypeVar("T")

log = logging.getLogger(__name__)


def check_port(host: str, port: int) -> str:
    """Check that the port is free, and return the IP address of `host`.

    Granian itself would silently share a port that is in use.
    """
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        socket.create_server(address[:2], family=family).close()
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        reason = reason.partition(" (while")[0]
        raise InvalidInput(f"Cannot listen on {host}, port {port}: {reason}.") from None
    return str(address[0])


def serve(settings: Settings, on_ready: Callable[[], None]) -> None:
    """Serve until SIGTERM or SIGINT, then count the visits that are left in the spool."""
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
    # The garbage collector skips frozen objects, so their memory stays shared with the children.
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
    """Runs `target` in a process, and restarts it if it ends. `target` must be safe to kill."""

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
        # Avoid a fork server, the default since Python 3.14: the child watches its direct parent.
        is_fork = multiprocessing.get_start_method() == "fork"
        process_class = ForkProcess if is_fork else SpawnProcess
        process = process_class(target=self._target, daemon=True)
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
    _exit_with_parent(parent)
    _use_batch_scheduling()
    # Import these only in the worker. If the parent did, the worker's writes would copy the
    # shared memory, and the framework would be held twice.
    from linklet.web.framework import build_framework
    from linklet.web.redirect import Redirects
    from linklet.web.server.rsgi import RsgiSite

    app = _wait_for_store(partial(App, settings))
    _wait_for_store(app.store.maintenance.announce_server)
    redirects = _wait_for_store(partial(Redirects, app))
    site = RsgiSite(redirects, build_framework(app), on_stop=app.close)
    try_first(site.answer_at_once)
    threading.Thread(target=drop_stalled_clients, daemon=True).start()
    return site


def _run_background(settings: Settings, parent: int) -> None:
    # Terminals and systemd signal every process. This one must outlast the workers, so it ignores
    # the signal, and the parent kills it afterwards.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    _exit_with_parent(parent)
    # Collect garbage rarely: a batch of visits makes tens of thousands of objects, and no cycles.
    gc.set_threshold(100_000)
    jobs = _wait_for_store(partial(App, settings)).background_jobs()
    pool = ThreadPoolExecutor(len(jobs))
    # No job returns. One that raises ends the process, which the parent then starts again.
    ended = next(as_completed(pool.submit(job, threading.Event().wait) for job in jobs))
    log.error("A background job failed.", exc_info=ended.exception())
    os._exit(1)


def _wait_for_store(start: Callable[[], T]) -> T:
    """Retry `start` until the store answers, since a child may be restarted during an outage."""
    while True:
        try:
            return start()
        except StoreError as error:
            log.error("Waiting for the store: %s", error)
            time.sleep(_STOP_SECONDS)


def _exit_with_parent(parent: int) -> None:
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


def _use_batch_scheduling() -> None:
    """Ask Linux not to let a thread that wakes preempt the thread that woke it.

    Granian passes each request through three threads. When they share a core, they then work in
    batches and switch far less often.
    """
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def _raise_file_limit() -> None:
    """Allow enough open files that idle connections cannot use up those that the store needs."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _MAX_CONNECTIONS + 1024
    if hard != resource.RLIM_INFINITY:
        wanted = min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
