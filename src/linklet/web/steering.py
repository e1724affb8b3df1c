"""The redirect of a link that needs more than a plain 302: first the gate, then the aim."""

from msgspec import Struct

from linklet.app import App
from linklet.core.errors import LinkletError
from linklet.services.resolver import Route
from linklet.visits.recorder import Recorder, RequestHeaders


class Visit(Struct, frozen=True):
    """A request for a link."""

    now: float
    method: str
    query: str
    headers: RequestHeaders
    peer: str


class Steering:
    def __init__(self, app: App, recorder: Recorder) -> None:
        self._recorder = recorder

    async def answer(self, route: Route, visit: Visit) -> str | LinkletError:
        """`route.link` is set."""
        if (diversion := await self._gate(route, visit)) is not None:
            return diversion
        return self._aim(route, visit)

    async def _gate(self, route: Route, visit: Visit) -> str | LinkletError | None:
        """What the request gets in place of the destination. None if it may learn that."""
        return None

    def _aim(self, route: Route, visit: Visit) -> str:
        """Where a request that has passed the gate goes. It is counted here."""
        self._recorder.record(
            route.link_id, visit.now, visit.method, visit.query, visit.headers, visit.peer
        )
        return route.url
