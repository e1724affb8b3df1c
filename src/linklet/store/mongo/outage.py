"""Fail at once while the database is gone.

Each call that waits for it holds a thread for seconds, so a queue of requests would otherwise be
refused only a few at a time.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from linklet.base.errors import StoreError

_SILENCE_SECONDS = 1.5
_RETRY_SECONDS = 0.1


class Outage:
    """An outage begins when a call fails and none has succeeded lately. It ends with `probe`."""

    def __init__(self, probe: Callable[[], None]) -> None:
        self._probe = probe
        self._answered_at = 0.0
        self._reason: str | None = None
        self._lock = threading.Lock()
        self._closed = threading.Event()

    @contextmanager
    def watch(self) -> Iterator[None]:
        """Wrap the first call that a request makes, to fail it at once during an outage."""
        if reason := self._reason:
            raise StoreError(reason)
        started = time.monotonic()
        try:
            yield
        except StoreError as error:
            # Start no outage for a quick failure, which blocks nobody, or if other calls succeed.
            if time.monotonic() - max(started, self._answered_at) > _SILENCE_SECONDS:
                self._begin(str(error))
            raise
        self._answered_at = time.monotonic()

    def close(self) -> None:
        self._closed.set()

    def _begin(self, reason: str) -> None:
        with self._lock:
            if self._reason is None:
                self._reason = reason
                threading.Thread(target=self._await_end, name="linklet-probe", daemon=True).start()

    def _await_end(self) -> None:
        while True:
            try:
                self._probe()
            except StoreError:
                if not self._closed.wait(_RETRY_SECONDS):
                    continue
            self._reason = None
            return
