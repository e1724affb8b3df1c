"""The gate on the redirect path: may this request learn the destination?"""

import asyncio
import time
from collections.abc import Awaitable, Callable

from linklet.app import App
from linklet.core.errors import Forbidden, Gone, LinkletError, StoreError
from linklet.core.gate import fallback, refusal
from linklet.core.link import LinkRecord
from linklet.visits.agents import is_bot
from linklet.visits.recorder import RequestHeaders, agent_of, is_prefetch
from linklet.web.pooling import Pool

# How long a visitor may wait in line for the store, which an outage makes long.
_QUEUE_SECONDS = 5

Diversion = str | LinkletError
"""What a request gets in place of the destination: the fallback URL, or a reason."""


class Challenge(Forbidden):
    """The link opens only by its form. `enter` lets in a request that has sent that."""

    def __init__(self, link: LinkRecord, enter: Callable[[], Awaitable[Diversion]]) -> None:
        super().__init__("This link opens only by its form.")
        self.link = link
        self.enter = enter


def diversion(link: LinkRecord, now: float) -> Diversion | None:
    """None while the link is live."""
    if (reason := refusal(link, now)) is None:
        return None
    return fallback(link, now) or reason


async def is_automatic(method: str, headers: RequestHeaders) -> bool:
    """Whether the figures would call it a bot."""
    if method == "HEAD" or is_prefetch(headers.get):
        return True
    # The first call loads the list of agents, which would hold up every redirect.
    return await asyncio.to_thread(is_bot, agent_of(headers))


class Turnstile:
    """Uses the visits of limited links. Parallel visitors of one link share a write."""

    def __init__(self, app: App) -> None:
        self._gatekeeper = app.gatekeeper
        self._clock = app.clock
        self._pool = Pool(self._admit_all)

    async def admit(self, link: LinkRecord) -> Diversion | None:
        """None if the visitor may pass. With the store down, no visitor of a limited link may."""
        if link.gate.max_visits is None:
            return None
        try:
            return await self._pool.submit((link.code, link.id), time.monotonic())
        except (Gone, StoreError) as error:
            return error

    def _admit_all(self, key: tuple[str, int], arrivals: list[float]) -> list[Diversion | None]:
        if time.monotonic() - arrivals[0] > _QUEUE_SECONDS:
            raise StoreError("The store did not answer.")
        now = self._clock()
        granted, link = self._gatekeeper.use_visits(*key, len(arrivals), now)
        return [None if n < granted else diversion(link, now) for n in range(len(arrivals))]
