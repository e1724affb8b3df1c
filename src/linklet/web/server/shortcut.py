"""Answer a request on the thread where granian first meets Python.

From there granian would pass it to the event loop's thread, which makes a task of it. A plain
redirect waits for nothing, and so is spared both. Granian has no setting for this, so its minor
version is pinned.
"""

from collections.abc import Callable
from typing import Any

from granian import _futures

Schedule = Callable[[Any], None]


def try_first(answer: Callable[[Any, Any], bool]) -> None:
    """Call it before the worker serves. `answer(scope, protocol)` says whether it has answered."""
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
