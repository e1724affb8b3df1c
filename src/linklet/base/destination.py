"""Turn what someone typed into the URL that a link redirects to."""

import re
from collections.abc import Callable, Collection

from ada_url import URL, HostType

from linklet.base.errors import InvalidInput, quoted

Destination = Callable[[str], str]
"""Validates a destination: `parse_destination` with a site's settings and blocklist applied."""

DEFAULT_SCHEMES = frozenset({"http", "https", "ftp", "mailto", "tel", "sms", "magnet"})
# These run code or read files in the visitor's browser, so no setting can allow them.
FORBIDDEN_SCHEMES = frozenset({"javascript", "data", "vbscript", "blob", "file"})

_BARE_HOST = re.compile(
    r"""(?P<host> localhost | \[[0-9a-f:.]+\] | (?:[^\s/?#:@\\.]+\.)+[^\s/?#:@\\.]+\.? )
        (?::[0-9]+)? (?:[/?#]|\Z)""",
    re.IGNORECASE | re.VERBOSE,
)


def parse_destination(text: str, schemes: Collection[str], max_bytes: int) -> str:
    """Return the WHATWG serialisation of `text`, which is plain ASCII, or raise InvalidInput."""
    text = text.strip()
    if not text:
        raise InvalidInput("The URL is empty.", "url")
    _check_length(len(text), max_bytes)
    href = _parse(text).href.replace(" ", "%20")
    scheme, _, rest = href.partition(":")
    if scheme in FORBIDDEN_SCHEMES:
        raise InvalidInput(f"A {scheme}: URL is never allowed: it is unsafe for visitors.", "url")
    if scheme not in schemes:
        raise InvalidInput(
            f"The scheme {quoted(scheme)} is not allowed. The allowed_schemes setting adds more.",
            "url",
        )
    if not rest:
        raise InvalidInput(f"The URL has nothing after {quoted(href)}.", "url")
    _check_length(len(href), max_bytes)
    return href


def starts_with_host(text: str) -> bool:
    return _BARE_HOST.match(text) is not None


def _parse(text: str) -> URL:
    bare = _BARE_HOST.match(text)
    try:
        url = URL(f"https://{text}" if bare else text)
    except UnicodeError:
        raise InvalidInput("The URL is not valid UTF-8 text.", "url") from None
    except ValueError:
        raise _not_a_url(text) from None
    # The parser reads "3.14" as the address 3.0.0.14, which nobody means.
    if bare and url.host_type is HostType.IPV4 and url.hostname != bare["host"]:
        raise _not_a_url(text)
    return url


def _not_a_url(text: str) -> InvalidInput:
    if "://" in text:
        return InvalidInput(f"{quoted(text)} is not a URL: check its scheme, host and port.", "url")
    return InvalidInput(
        f"{quoted(text)} is not a URL. Start with a scheme or a host name, as in example.com/page.",
        "url",
    )


def _check_length(length: int, max_bytes: int) -> None:
    if length > max_bytes:
        raise InvalidInput(
            f"The URL is longer than the limit of {max_bytes} bytes (max_url_bytes).", "url"
        )
