"""Changes to granian that it has no setting for: how workers restart, and a faster redirect.

They rely on granian's private parts, so its minor version is pinned. tests/faults fails if a
release moves those parts.
"""

import logging
import time
from collections import Counter
from collections.abc import Callable
from multiprocessing.connection import wait
from typing import Any

from granian import _futures
from granian.server.mp import MPServer, WorkerProcess

_START_SECONDS = 30
_MAX_FAILED_STARTS = 5

Schedule = Callable[[Any], None]

log = logging.getLogger(__name__)


class Server(MPServer):
    def _serve_loop(self, spawn_target: Any, target_loader: Any) -> None:
        """Replace each worker that dies, and give up only if one repeatedly fails to start.

        Granian's own loop stops the site if a worker dies twice in 5.5 s, even by a kill, and can
        overlook a worker that dies while another is being replaced.
        """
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
        # A worker that died during shutdown must not make the server exit with an error.
        self.interrupt_children.clear()

    def _spawn_worker(self, idx: int, target: Any, callback_loader: Any) -> WorkerProcess:  # type: ignore[override]
        worker = super()._spawn_worker(idx, target, callback_loader)
        process = worker.inner
        # Two of granian's threads wait for a worker to exit, and only one gets its status. The
        # other would think the worker still alive, and log that it had to be killed.
        worker.is_alive = lambda: process.is_alive() and not wait([process.sentinel], 0)  # type: ignore[method-assign]
        return worker


def _failed_to_start(worker: WorkerProcess) -> bool:
    """Whether the worker exited with an error soon after its start, and not by a signal."""
    is_young = time.monotonic() - worker.birth < _START_SECONDS
    return is_young and (worker.inner.exitcode or 0) > 0


def try_first(answer: Callable[[Any, Any], bool]) -> None:
    """Offer each request to `answer(scope, protocol)`, which returns whether it has answered.

    `answer` runs on the thread where granian first calls Python. A plain redirect waits for
    nothing, so this saves it the switch to the event loop's thread and the creation of a task.
    Call this before the worker serves.
    """
    usual: Callable[..., Schedule] = _futures._cbsched_aioschedule

    def scheduler(*arguments: object) -> Schedule:
        on_loop = usual(*arguments)

        def schedule(request: Any) -> None:
            try:
                is_answered = answer(request.scope, request.proto)
            except Exception as error:
                request.err(error)
                return
            if is_answered:
                request.done()
            else:
                on_loop(request)

        return schedule

    setattr(_futures, "_cbsched_aioschedule", scheduler)  # noqa: B010
