"""Normalise host names, so that blocking or replacing a host matches all its spellings."""

import re
from collections.abc import Container
from ipaddress import IPv6Address

from ada_url import URL, HostType
from msgspec import Struct

from linklet.base.errors import InvalidInput, quoted

_MAX_HOST_LENGTH = 253
_NAME = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*")
_BARE = re.compile(r"[^/\\?#@*:]+|\[[^\]]*\]|[0-9a-fA-F.]*(:[0-9a-fA-F.]*){2,}")
_AUTHORITY = re.compile(r"[^/?#]*//(?:[^/?#]*@)?(?P<host>\[[^\]]*\]|[^/?#:]*)")


class BlockedHost(Struct, frozen=True, gc=False):
    host: str
    blocked_by: int
    blocked_at: float


def parse_host(text: str) -> str:
    """Return the normalised host of a name, an IP address or a URL. Raises InvalidInput."""
    text = text.strip()
    if not text:
        raise InvalidInput("The host is empty.", "host")
    is_url = "://" in text
    bare = text.removeprefix("*.").removeprefix(".")
    if re.fullmatch(r"[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*", bare):
        bare = f"[{bare}]"
    url = _parse(text if is_url else f"http://{bare}")
    # The parser would read an email address as credentials, and "3.14" as the address 3.0.0.14.
    is_misread = url is None or (
        not is_url
        and bool(url.username or (url.host_type is HostType.IPV4 and url.hostname not in bare))
    )
    host = "" if url is None or is_misread else _host(url)
    if not (host.startswith("[") or _NAME.fullmatch(host)):
        raise InvalidInput(f"{quoted(text)} is not a host such as example.com.", "host")
    if len(host) > _MAX_HOST_LENGTH:
        raise InvalidInput(f"A host has at most {_MAX_HOST_LENGTH} characters.", "host")
    return host


def parse_bare_host(text: str, field: str) -> str:
    """As `parse_host`, but refuse a scheme, port, path or wildcard instead of dropping it."""
    try:
        host = parse_host(text)
    except InvalidInput as error:
        raise InvalidInput(str(error), field) from None
    if not _BARE.fullmatch(text.strip()) or text.strip().startswith("."):
        message = f"{quoted(text)}: give the host alone, with no scheme, port, path or wildcard."
        raise InvalidInput(message, field)
    return host


def host_of(url: str) -> str:
    """Return the URL's normalised host, or "" if it has none."""
    parsed = _parse(url)
    return _host(parsed) if parsed else ""


def with_host(url: str, host: str) -> str:
    """Replace the host of a stored URL, and keep the rest of it byte for byte."""
    found = _AUTHORITY.match(url)
    return url[: found.start("host")] + host + url[found.end("host") :] if found else url


def listed_host(url: str, hosts: Container[str]) -> str | None:
    """Return the entry of `hosts` that is the URL's host or a parent domain of it, or None."""
    # No listed host is longer than this, and a longer one would make the loop quadratic.
    host = host_of(url)[-_MAX_HOST_LENGTH - 1 :]
    while host and host not in hosts:
        host = host.partition(".")[2]
    return host or None


def _parse(text: str) -> URL | None:
    try:
        url = URL(text)
        # The parser does not normalise the host of other schemes, so parse it again as http.
        is_web = url.protocol in ("http:", "https:")
        return url if is_web else URL(f"http://{url.hostname}")
    except ValueError:
        return None


def _host(url: URL) -> str:
    if url.host_type is HostType.IPV6 and (mapped := IPv6Address(url.hostname[1:-1]).ipv4_mapped):
        return str(mapped)
    return url.hostname.rstrip(".")
