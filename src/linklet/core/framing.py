"""Whether a browser will show a page in a frame on this site. In doubt, it will not."""

import re

from ada_url import URL

from linklet.core.answer import Answer, first_token

# Not PDF: browsers do not start its viewer in a sandboxed frame.
_SHOWN = {"text/plain", "image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml"}
_PORTS = {"http:": "80", "https:": "443"}
_SOURCE = re.compile(
    r"(?:(?P<scheme>https?:)//)?(?P<host>\*|(?:\*\.)?[a-z0-9.-]+)(?::(?P<port>\*|[0-9]+))?/?"
)


def can_be_framed(answer: Answer, site_url: str) -> bool:
    site, headers = URL(site_url), answer.headers
    if not (answer.has_content and (answer.is_html or answer.media_type in _SHOWN)):
        return False
    if first_token(headers.get("content-disposition", "")) not in ("", "inline"):
        return False
    if not all(_may_load(URL(url), site) for url in answer.urls):
        return False
    if lists := _frame_ancestors(headers.get("content-security-policy", "")):
        return all(any(_matches(source, site) for source in sources) for sources in lists)
    options = {one.strip() for one in headers.get("x-frame-options", "").lower().split(",")}
    # Browsers ignore one value that they do not know, but not values that conflict.
    return not (options & {"deny", "sameorigin"} or ("allowall" in options and len(options) > 1))


def may_load(url: str, site_url: str) -> bool:
    """What can be told from the addresses alone. `base_url` may have changed since a fetch."""
    return _may_load(URL(url), URL(site_url))


def _may_load(url: URL, site: URL) -> bool:
    # No sandbox holds a page of the site's own origin, so 'self' and SAMEORIGIN never apply.
    if url.origin == site.origin or url.username or url.password:
        return False
    return url.protocol in ("https:", site.protocol)


def _frame_ancestors(header: str) -> list[list[str]]:
    """The sources of each policy that has the directive. Within a policy, the first one counts."""
    lists = []
    for policy in header.lower().split(","):
        directives = (directive.split() for directive in policy.split(";"))
        lists += [words[1:] for words in directives if words[:1] == ["frame-ancestors"]][:1]
    return lists


def _matches(source: str, site: URL) -> bool:
    if source in ("*", "http:", site.protocol):
        return True
    parts = _SOURCE.fullmatch(source)
    # With no scheme a source takes the framed page's, which an http site may not match.
    if parts is None or (parts["scheme"] or "https:") not in ("http:", site.protocol):
        return False
    host, default_port = parts["host"], _PORTS[site.protocol]
    if not (site.hostname.endswith(host[1:]) if host[0] == "*" else site.hostname == host):
        return False
    return (parts["port"] or default_port) in ("*", site.port or default_port)
