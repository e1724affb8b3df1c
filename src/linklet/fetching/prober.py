"""Test whether destinations still respond, at a rate that does not burden their hosts."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import zip_longest

from ada_url import URL

from linklet.base.address import SiteAddress
from linklet.fetching.http_client import (
    MAX_REDIRECTS,
    RequestFailed,
    RequestRefused,
    SafeHttpClient,
)
from linklet.links.health import PUT_OFF, Finding, judge

GAP_SECONDS = 1.0
_STOPPED = Finding("unknown", "The check was stopped.", is_put_off=True)


@dataclass
class _Host:
    lock: threading.Lock = field(default_factory=threading.Lock)
    free_at: float = 0.0
    is_rate_limited: bool = False


class Prober:
    """Probes URLs for one check. A host gets one request at a time, even through redirects."""

    def __init__(
        self, http_client: SafeHttpClient, address: SiteAddress, is_stopped: Callable[[], bool]
    ) -> None:
        self._http_client = http_client
        self._address = address
        self._is_stopped = is_stopped
        self._hosts: dict[str, _Host] = {}
        self._abandoned = threading.Event()

    def probe(self, url: str) -> Finding:
        """Request a URL, follow its redirects, and judge the result. Thread-safe."""
        for _ in range(MAX_REDIRECTS + 1):
            # Do not follow this site's own links: one of them could be hiding its destination.
            if self._address.code_in(url) is not None:
                return Finding("unknown", "It leads to another link of this site.")
            outcome = self._ask(url)
            if isinstance(outcome, Finding):
                return outcome
            url = outcome
        # Not a failure: many sites redirect a client without cookies in a loop.
        return Finding("unknown", f"It redirects more than {MAX_REDIRECTS} times.")

    def abandon(self) -> None:
        """Send none of the requests that are waiting for their host."""
        self._abandoned.set()

    def forget_idle_hosts(self) -> None:
        """Free the state of idle hosts. Call this only while no probe is running."""
        now = time.monotonic()
        self._hosts = {
            name: host
            for name, host in self._hosts.items()
            if host.is_rate_limited or host.free_at > now
        }

    def _ask(self, url: str) -> Finding | str:
        host = self._hosts.setdefault(_host_of(url), _Host())
        with host.lock:
            if host.is_rate_limited:
                return PUT_OFF
            if self._abandoned.wait(host.free_at - time.monotonic()) or self._is_stopped():
                return _STOPPED
            try:
                status, onward = self._http_client.knock(url)
            except RequestRefused as error:
                return Finding("unknown", str(error))
            except RequestFailed as error:
                return Finding("failing", str(error))
            finally:
                host.free_at = time.monotonic() + GAP_SECONDS
            host.is_rate_limited = status == 429
            return onward or judge(status)


def spread_by_host(urls: Iterable[str]) -> list[str]:
    """Interleave URLs by host, so that threads seldom wait for the same host."""
    by_host = defaultdict(list)
    for url in urls:
        by_host[_host_of(url)].append(url)
    return [url for turn in zip_longest(*by_host.values()) for url in turn if url]


def _host_of(url: str) -> str:
    return URL(url).hostname.removesuffix(".")
