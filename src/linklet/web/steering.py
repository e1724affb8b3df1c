"""The redirect of a link that needs more than a plain 302: first the gate, then the aim."""

from functools import partial

from msgspec import Struct

from linklet.app import App
from linklet.core.errors import LinkletError
from linklet.core.link import LinkRecord
from linklet.services.resolver import Route
from linklet.visits.recorder import Recorder, RequestHeaders
from linklet.web.gate import Challenge, Diversion, Turnstile, diversion, is_automatic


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
        self._clock = app.clock
        self._turnstile = Turnstile(app)

    async def answer(self, route: Route, visit: Visit) -> str | LinkletError:
        """`route.link` is set."""
        if (instead := await self._gate(route, visit)) is not None:
            return instead
        return self._aim(route, visit)

    async def _gate(self, route: Route, visit: Visit) -> str | LinkletError | None:
        """What the request gets in place of the destination. None if it may learn that."""
        link = route.link
        if link is None or (gate := link.extras.gate) is None:
            return None
        if (instead := diversion(link, visit.now)) is not None or not gate.is_guarded:
            return instead
        if visit.method != "POST":
            if await is_automatic(visit.method, visit.headers):
                self._recorder.record(
                    link.id, visit.now, visit.method, visit.query, visit.headers, visit.peer
                )
            elif gate.password_hash is None:
                return await self._turnstile.admit(link)
        return Challenge(link, partial(self._enter, route, link, visit))

    async def _enter(self, route: Route, link: LinkRecord, visit: Visit) -> Diversion:
        """The link may have ended while the form was read and checked."""
        instead = diversion(link, self._clock()) or await self._turnstile.admit(link)
        return instead or self._aim(route, visit)

    def _aim(self, route: Route, visit: Visit) -> str:
        """Where a request that has passed the gate goes. It is counted here."""
        self._recorder.record(
            route.link_id, visit.now, visit.method, visit.query, visit.headers, visit.peer
        )
        return route.url
