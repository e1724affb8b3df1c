"""Requests to the shortener that links are imported from, at an address the operator gives."""

import time
from collections.abc import Callable, Mapping

from ada_url import URL

from linklet.base.errors import InvalidInput, LinkletError
from linklet.fetching.http_client import RequestFailed, SafeHttpClient
from linklet.fetching.response import FetchResponse

MAX_SECONDS = 60
MAX_BYTES = 16 << 20
_PAUSES: tuple[float, ...] = (1, 3, 9, 20)
_MAX_PAUSE = 60


class OldSiteFailed(LinkletError):
    """The old site cannot be reached, refuses, or is not what it was said to be."""


class OldSite:
    """A thread-safe client for the old site. Only the command line may create one.

    The site may have a private address: the client contacts no other host, and follows no redirect.
    """

    def __init__(self, address: str, sleep: Callable[[float], object] = time.sleep) -> None:
        url = _parse(address)
        self.url = url.href.rstrip("/")
        self.hostname = url.hostname
        self._sleep = sleep
        self._has_answered = False
        self._http_client = SafeHttpClient(
            is_on=True, may_connect=lambda _: True, blocks=lambda _: False
        )

    def ask(
        self, method: str, path: str, headers: Mapping[str, str] = {}, content: bytes | None = None
    ) -> FetchResponse:
        """Return the response of any status. Retry a few times if the site is unavailable."""
        for pause in _PAUSES:
            try:
                response = self._once(method, path, headers, content)
            except OldSiteFailed:
                # An address that has never answered is most likely mistyped.
                if not self._has_answered:
                    raise
            else:
                if not response.is_unavailable or response.status == 501:
                    return response
                if response.retry_after is not None:
                    pause = min(response.retry_after, _MAX_PAUSE)
            self._sleep(pause)
        return self._once(method, path, headers, content)

    def _once(
        self, method: str, path: str, headers: Mapping[str, str], content: bytes | None
    ) -> FetchResponse:
        try:
            response = self._http_client.ask(
                self.url + path, method, headers, content, seconds=MAX_SECONDS, max_bytes=MAX_BYTES
            )
        except RequestFailed as error:
            raise OldSiteFailed(f"{self.url} cannot be reached. {error}") from None
        self._has_answered = True
        return response


def _parse(address: str) -> URL:
    """Parse the site's address. Errors do not quote the address, which may contain a token."""
    try:
        url = URL(address if "://" in address else f"https://{address}")
    except ValueError:
        url = None
    if url is None or url.protocol not in ("http:", "https:"):
        raise InvalidInput("The old site's address must be a URL such as https://sho.rt.")
    if url.username or url.password or "?" in url.href or "#" in url.href:
        raise InvalidInput("The old site's address cannot have a password, a query or a fragment.")
    return url
