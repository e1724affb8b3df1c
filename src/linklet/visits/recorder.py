"""Write a hit to the spool. This runs on every redirect, before it is answered."""

from collections.abc import Callable
from typing import Protocol

import msgspec

from linklet.visits.hit import Hit
from linklet.visits.spool import SpoolWriter

# Classifying an agent takes time that grows faster than its length.
_MAX_AGENT_LENGTH = 512

_encode = msgspec.json.Encoder().encode


class RequestHeaders(Protocol):
    """Looked up by lower-case name. `get` may give None for a value that is not ASCII."""

    def __contains__(self, name: str, /) -> bool: ...

    def get(self, name: str, /) -> str | None: ...

    def get_all(self, name: str, /) -> list[str]: ...


class Recorder:
    def __init__(self, spool: SpoolWriter) -> None:
        self._spool = spool

    def record(
        self, link_id: int, now: float, method: str, query: str, headers: RequestHeaders, peer: str
    ) -> None:
        agent = headers.get("user-agent")
        if agent is None:
            agent = "unreadable" if "user-agent" in headers else ""
        is_automatic = method == "HEAD" or is_prefetch(headers.get)
        hit = Hit(link_id, int(now), is_automatic, agent[:_MAX_AGENT_LENGTH])
        self._spool.append(_encode(hit) + b"\n")

    def tidy(self, now: float) -> None:
        self._spool.tidy()

    def close(self) -> None:
        self._spool.close()


def is_prefetch(get: Callable[[str], str | None]) -> bool:
    """Browsers say prefetch, prerender or preview, each in a header of its own."""
    purpose = get("sec-purpose") or get("purpose") or get("x-purpose") or get("x-moz")
    return purpose is not None and "pre" in purpose.lower()
