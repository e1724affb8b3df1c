"""The way back, after signing in, to the page that was asked for."""

import re
from urllib.parse import quote, unquote

from fastapi import Request

_WRITTEN = re.compile(r"[!-~]{1,2000}")
# Never a short link, which would let anyone choose where a sign-in on this site ends.
_PAGE = re.compile(r"/|/[^/\\]+\+|/-/(?!login|register|reset)[^\\]+")


def this_page(request: Request) -> str:
    """The address of the request below `base_url`, or "" if there is no going back to it."""
    path, query = quote(request.scope["path"], safe="/+"), request.scope["query_string"]
    address = f"{path}?{query.decode(errors='replace')}" if query else path
    return address if request.method == "GET" and way_back(address) != "/" else ""


def way_back(address: str) -> str:
    """`address` if it is one of the site's pages, and otherwise the home page."""
    path = unquote(address.partition("?")[0])
    is_plain = _WRITTEN.fullmatch(address) and "#" not in address and address.startswith("/")
    is_page = _PAGE.fullmatch(path) and not {".", ".."} & set(path.split("/"))
    return address if is_plain and is_page else "/"
