"""Read a fetched page's title, and decide whether a browser would show the page in a frame."""

import codecs
import re

from ada_url import URL

from linklet.base.text import MAX_TITLE_LENGTH, as_line
from linklet.fetching.response import FetchResponse, first_token

_MAX_TITLE_BYTES = 8192
_MAX_META_BYTES = 400
# The parser uses Python's codecs, but browsers read these charset names as wider encodings.
_WIDER = {
    **dict.fromkeys((b"iso-8859-1", b"latin1", b"us-ascii"), b"cp1252"),
    **dict.fromkeys((b"gb2312", b"gbk"), b"gb18030"),
    **dict.fromkeys((b"euc-kr", b"ks_c_5601-1987"), b"cp949"),
    **dict.fromkeys((b"shift_jis", b"shift-jis", b"x-sjis", b"windows-31j"), b"cp932"),
    **dict.fromkeys((b"windows-874", b"tis-620"), b"cp874"),
}
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]{1,40})""", re.IGNORECASE | re.ASCII)
# Each branch matches even if its end is missing, which keeps the scan linear.
_ELEMENTS = re.compile(
    rb"""<!--.*?(?:-->|\Z)
       | <(script|style|svg|textarea)[\s>].*?(?:</\1|\Z)
       | (?P<meta><meta\s[^>]*>?)
       | (?P<title><title[\s>].*?(?:(?P<end></title)|\Z))""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)


def page_title(response: FetchResponse) -> str | None:
    """Return the page's title. None for an error page, or if the title cannot be decoded."""
    if not (response.has_content and response.is_html):
        return None
    from selectolax.lexbor import LexborHTMLParser

    try:
        element = LexborHTMLParser(_excerpt(response), encoding=True).css_first("title")
    except UnicodeError:
        return None
    title = as_line(element.text(), MAX_TITLE_LENGTH) if element else ""
    return title if title and "\N{REPLACEMENT CHARACTER}" not in title else None


def _excerpt(response: FetchResponse) -> bytes:
    """Cut out the title and its charset declaration, for the parser to decode.

    A whole page can take the parser quadratic time and memory. The parser sees no headers, so a
    charset in Content-Type is passed as a <meta> tag.
    """
    body = response.body
    if body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return body[:_MAX_TITLE_BYTES]
    meta = title = b""
    if charset := _CHARSET.search(response.headers.get("content-type", "")):
        meta = f'<meta charset="{charset[1]}">'.encode()
    for found in _ELEMENTS.finditer(body):
        if found["end"]:
            title = title or found["title"][:_MAX_TITLE_BYTES] + b">"
        elif (tag := found["meta"]) and len(tag) <= _MAX_META_BYTES:
            meta = meta or (tag if re.search(rb"(?i)charset\s*=", tag) else b"")
        if meta and title:
            break
    meta = re.sub(rb"[\w-]+", lambda word: _WIDER.get(word[0].lower(), word[0]), meta)
    return (codecs.BOM_UTF8 if body.startswith(codecs.BOM_UTF8) else b"") + meta + title


# Not PDF: browsers do not start its viewer in a sandboxed frame.
_SHOWN = {"text/plain", "image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml"}
_PORTS = {"http:": "80", "https:": "443"}
_SOURCE = re.compile(
    r"(?:(?P<scheme>https?:)//)?(?P<host>\*|(?:\*\.)?[a-z0-9.-]+)(?::(?P<port>\*|[0-9]+))?/?"
)


def can_be_framed(response: FetchResponse, site_url: str) -> bool:
    site, headers = URL(site_url), response.headers
    if not (response.has_content and (response.is_html or response.media_type in _SHOWN)):
        return False
    if first_token(headers.get("content-disposition", "")) not in ("", "inline"):
        return False
    if not all(_may_load(URL(url), site) for url in response.urls):
        return False
    if lists := _frame_ancestors(headers.get("content-security-policy", "")):
        return all(any(_matches(source, site) for source in sources) for sources in lists)
    options = {one.strip() for one in headers.get("x-frame-options", "").lower().split(",")}
    # Browsers ignore one value that they do not know, but not values that conflict.
    return not (options & {"deny", "sameorigin"} or ("allowall" in options and len(options) > 1))


def may_load(url: str, site_url: str) -> bool:
    """Whether the site may frame this URL, judged by the two addresses alone.

    A stored result of `can_be_framed` is not enough, since `base_url` may have changed.
    """
    return _may_load(URL(url), URL(site_url))


def _may_load(url: URL, site: URL) -> bool:
    # A same-origin page could escape the sandbox and is refused, so 'self' and SAMEORIGIN never
    # apply.
    if url.origin == site.origin or url.username or url.password:
        return False
    return url.protocol in ("https:", site.protocol)


def _frame_ancestors(header: str) -> list[list[str]]:
    """Return the sources of each policy's first frame-ancestors directive."""
    lists = []
    for policy in header.lower().split(","):
        directives = (directive.split() for directive in policy.split(";"))
        lists += [words[1:] for words in directives if words[:1] == ["frame-ancestors"]][:1]
    return lists


def _matches(source: str, site: URL) -> bool:
    if source in ("*", "http:", site.protocol):
        return True
    parts = _SOURCE.fullmatch(source)
    # A source with no scheme takes the framed page's scheme, which an http site may not match.
    if parts is None or (parts["scheme"] or "https:") not in ("http:", site.protocol):
        return False
    host, default_port = parts["host"], _PORTS[site.protocol]
    if not (site.hostname.endswith(host[1:]) if host[0] == "*" else site.hostname == host):
        return False
    return (parts["port"] or default_port) in ("*", site.port or default_port)
