"""Count and time what reaches the framework. The redirect path counts what it answers itself."""

import time

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from linklet.base.errors import NotFound
from linklet.visits.meters import Meters
from linklet.visits.metrics import REDIRECTS, request_amounts
from linklet.web.failures import MISS


class Metering:
    def __init__(self, app: ASGIApp, meters: Meters) -> None:
        self._app = app
        self._meters = meters

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status = time.perf_counter(), 500
        # Read it now, since the "Open the link" page removes it from the scope.
        miss = scope.get(MISS)

        async def send_and_note(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, send_and_note)
        except Exception:
            status = 500
            raise
        finally:
            if miss:
                self._meters.add((REDIRECTS[_outcome(miss, status)], 1))
            else:
                self._meters.add(*request_amounts(status, time.perf_counter() - started))


def _outcome(miss: Exception, status: int) -> str:
    if status >= 500:
        return "failed"
    if status == 404 or (status == 302 and isinstance(miss, NotFound)):
        return "not_found"
    if 300 <= status < 400:
        return "steered"
    return {200: "form", 410: "gone"}.get(status, "refused")
