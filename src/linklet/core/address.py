"""The site's own address: how short URLs are written, and how they are recognised."""

from urllib.parse import quote, unquote

from ada_url import URL

from linklet.core.errors import InvalidInput, quoted


class SiteAddress:
    """A parsed `base_url`. Neither `url` nor `path` ends with a slash."""

    def __init__(self, base_url: str) -> None:
        url = _web_url(base_url)
        if url is None or url.username or url.password or "?" in url.href or "#" in url.href:
            raise InvalidInput(
                f"{quoted(base_url)} is not an address such as https://example.com/s."
            )
        self.url = url.href.rstrip("/")
        self.path = url.pathname.rstrip("/")
        self.is_https = url.protocol == "https:"
        self._host = _host(url)
        self._prefix = unquote(self.path) + "/"

    def short_url(self, code: str) -> str:
        return f"{self.url}/{code}"

    def panel_url(self, code: str) -> str:
        return self.url + panel_path(code)

    def hides(self, code: str) -> bool:
        """Behind a proxy that removes the path /s, the code `s` would look like the home page."""
        return f"/{code}/" == self._prefix

    def code_in(self, text: str) -> str | None:
        """What follows the base URL in `text`, or None if it is not an address on this site.

        The scheme is ignored, because a site on https is usually reachable on http too.
        """
        url = _web_url(text)
        if url is None or _host(url) != self._host:
            return None
        path = unquote(url.pathname)
        return path.removeprefix(self._prefix) if path.startswith(self._prefix) else None

    def code_or_short_url(self, text: str) -> str:
        """The code that a person means by a bare code, or by a short URL with or without scheme."""
        text = text.strip()
        if "/" not in text.rstrip("/"):
            return text
        return self.code_in(text) or self.code_in(f"https://{text}") or text


def panel_path(code: str) -> str:
    return f"/{quote(code, safe='')}+"


def _host(url: URL) -> tuple[str, str]:
    # A name with a final dot reaches the same server.
    return url.hostname.removesuffix("."), url.port


def _web_url(text: str) -> URL | None:
    try:
        url = URL(text)
    except ValueError:
        return None
    return url if url.protocol in ("http:", "https:") else None
