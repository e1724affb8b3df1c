"""Write a hit to the spool. This runs on every redirect, before it is answered.

The visitor's address is hashed and the referrer shortened here, so neither reaches a disk whole.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from hashlib import blake2b
from typing import Protocol

import msgspec
from ada_url import URL, HostType
from iptocc import country_code

from linklet.base.choices import Analytics
from linklet.base.codes import could_be_code
from linklet.base.networks import TrustedProxies
from linklet.models.stats import UNKNOWN
from linklet.visits.bots import UNREADABLE_AGENT
from linklet.visits.hit import MISSED, Hit, printable, source_in_query
from linklet.visits.salt import DailySalt
from linklet.visits.spool import SpoolWriter

# Classifying an agent takes time that grows faster than its length.
_MAX_AGENT_LENGTH = 512
_MAX_REFERRER_LENGTH = 128

_SCAN = re.compile(r"(?:^|&)qr(?:[=&]|$)")
_encode = msgspec.json.Encoder().encode

Place = tuple[str, str | None]
"""A visitor's address and country."""


class RequestHeaders(Protocol):
    """A request's headers by lower-case name. `get` may give None for a non-ASCII value."""

    def __contains__(self, name: str, /) -> bool: ...

    def get(self, name: str, /) -> str | None: ...

    def get_all(self, name: str, /) -> list[str]: ...


class Recorder:
    def __init__(
        self, spool: SpoolWriter, analytics: Analytics, salt: DailySalt, proxies: TrustedProxies
    ) -> None:
        self._spool = spool
        self._is_on = analytics != "off"
        self._is_full = analytics == "full"
        self._salt = salt
        self._proxies = proxies

    def record(
        self,
        link_id: int,
        now: float,
        method: str,
        query: str,
        headers: RequestHeaders,
        peer: str,
        source: str = "",
        side: str = "",
        place: Place | None = None,
    ) -> None:
        """Spool a visit. `source` is the destination's utm_source; `place` saves a look-up."""
        if not self._is_on:
            return
        get = headers.get
        agent = (get("user-agent") or agent_of(headers))[:_MAX_AGENT_LENGTH]
        hit = Hit(link_id, int(now), method == "HEAD" or is_prefetch(get), agent)
        if self._is_full:
            address, hit.country = place or self.place(headers, peer)
            identity = self._salt.at(now) + f"{address} {agent}".encode()
            hit.visitor = int.from_bytes(blake2b(identity, digest_size=4).digest())
            hit.source, hit.side = source, side
            if referrer := get("referer"):
                hit.referrer = _host_and_path(referrer.partition("?")[0][:512])
            if languages := get("accept-language"):
                hit.language = languages[:4]
            if query:
                hit.is_scan = bool(_SCAN.search(query))
                hit.source = source_in_query(query) or source
        self._spool.append(_encode(hit) + b"\n")

    def place(self, headers: RequestHeaders, peer: str) -> Place:
        address = self._proxies.visitor(peer, headers.get_all("x-forwarded-for"))
        return address, country_code(address)

    def record_miss(self, code: str, now: float) -> None:
        code = code.rstrip("/")
        if self._is_full and could_be_code(code) and "/" not in code:
            hit = Hit(MISSED, int(now), False, "", source=printable(code))
            self._spool.append(_encode(hit) + b"\n")

    def tidy(self, now: float) -> None:
        """Rotate the spool segment and the salt. Call it often, off the request path."""
        self._spool.tidy()
        if self._is_full:
            self._salt.refresh(now)

    def close(self) -> None:
        self._spool.close()


def agent_of(headers: RequestHeaders) -> str:
    agent = headers.get("user-agent")
    if agent is None:
        return UNREADABLE_AGENT if "user-agent" in headers else ""
    return agent[:_MAX_AGENT_LENGTH]


def is_prefetch(get: Callable[[str], str | None]) -> bool:
    """Whether a header marks the request as a prefetch, prerender or preview."""
    purpose = get("sec-purpose") or get("purpose") or get("x-purpose") or get("x-moz")
    return purpose is not None and "pre" in purpose.lower()


@lru_cache(maxsize=4096)
def _host_and_path(referrer: str) -> str:
    try:
        url = URL(referrer)
    except ValueError:
        return UNKNOWN
    if url.host_type is not HostType.DEFAULT:
        return "an IP address"
    name = url.hostname + url.pathname.rstrip("/")
    return name[:_MAX_REFERRER_LENGTH] if url.hostname else UNKNOWN
