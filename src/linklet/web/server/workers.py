"""Granian's server, with the care of its workers changed where that would take a site down.

This leans on granian's inner methods. tests/faults fails if a release moves them.
"""

import logging
import time
from collections import Counter
from multiprocessing.connection import wait
from typing import Any

from granian.server.mp import MPServer, WorkerProcess

_START_SECONDS = 30
_MAX_FAILED_STARTS = 5

log = logging.getLogger(__name__)


class Server(MPServer):
    def _serve_loop(self, spawn_target: Any, target_loader: Any) -> None:
        """Granian's own loop ends the site if a worker dies twice in 5.5 s, even by a kill, and
        can overlook one that dies while another is being replaced."""
        failures: Counter[int] = Counter()
        while not self.interrupt_signal:
            if self.reload_signal:
                self._reload(spawn_target, target_loader)  # type: ignore[no-untyped-call]
            elif self.interrupt_children:
                index = self.interrupt_children[0]
                failures[index] = failures[index] + 1 if _failed_to_start(self.wrks[index]) else 0
                if failures[index] >= _MAX_FAILED_STARTS:
                    log.error("A worker cannot start. Stopping.")
                    return
                del self.interrupt_children[0]
                self._respawn_workers([index], spawn_target, target_loader)
            else:
                self.main_loop_interrupt.wait(1)
                self.main_loop_interrupt.clear()
        # A worker that died during the stop does not make that a failure.
        self.interrupt_children.clear()

    def _spawn_worker(self, idx: int, target: Any, callback_loader: Any) -> WorkerProcess:  # type: ignore[override]
        worker = super()._spawn_worker(idx, target, callback_loader)
        process = worker.inner
        # Two of granian's threads wait for a worker. The one that loses would take it for alive,
        # and log that it had to be killed.
        worker.is_alive = lambda: process.is_alive() and not wait([process.sentinel], 0)  # type: ignore[method-assign]
        return worker


def _failed_to_start(worker: WorkerProcess) -> bool:
    """By an error of its own. A signal gives a negative status."""
    is_young = time.monotonic() - worker.birth < _START_SECONDS
    return is_young and (worker.inner.exitcode or 0) > 0
