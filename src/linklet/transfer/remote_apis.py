"""Clients for the APIs with which Shlink, YOURLS and Kutt list their links."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple
from urllib.parse import quote, urlencode

import msgspec

from linklet.base.errors import InvalidInput, quoted
from linklet.fetching.response import FetchResponse
from linklet.transfer.old_site import MAX_BYTES, OldSite, OldSiteFailed

Item = dict[str, Any]


class Page(NamedTuple):
    items: list[Item]
    # How many links the site had when it sent this page.
    total: int


class Api:
    name: ClassVar[str]
    page_size: ClassVar[int]
    # The JSON members that together identify a link.
    identity: ClassVar[tuple[str, ...]]
    # A pattern for API paths that people paste with the site's address. They are removed.
    ending: ClassVar[str]
    warnings: ClassVar[tuple[str, ...]] = ()

    def __init__(self, site: OldSite, token: str) -> None:
        if not re.fullmatch(r"[!-~]{1,4096}", token):
            raise InvalidInput("The token must be one word of ASCII letters, digits and signs.")
        self.site = site
        self.notes: list[str] = []
        self._token = token

    def page(self, number: int, size: int, *, by_date: bool) -> Page:
        """Fetch a page, numbered from 0. With `by_date` the newest link is first."""
        response = self._ask_page(number, size, by_date)
        try:
            items, total = self._read_page(self._document(response))
            return Page(msgspec.convert(items, list[Item]), int(total))
        except (AttributeError, LookupError, TypeError, ValueError):
            raise self._wrong_product("Its answer is not a list of links") from None

    def complete(self, item: Item) -> None:
        """Add to an item what the list leaves out, and fix values that it gives in an odd form."""

    def _ask_page(self, number: int, size: int, by_date: bool) -> FetchResponse:
        raise NotImplementedError

    def _read_page(self, document: Any) -> tuple[object, Any]:
        raise NotImplementedError

    def _get(self, path: str, query: Mapping[str, object]) -> FetchResponse:
        headers = {"accept": "application/json", "x-api-key": self._token}
        return self.site.ask("GET", path + (f"?{urlencode(query)}" if query else ""), headers)

    def _document(self, response: FetchResponse) -> Any:
        url, status = self.site.url, response.status
        if status in (401, 403):
            raise OldSiteFailed(f"{url} refuses the token ({status}). Is it one of {self.name}'s?")
        if 300 <= status < 400:
            place = response.headers.get("location", "").partition("?")[0].replace(self._token, "…")
            raise OldSiteFailed(
                f"{url} redirects to {quoted(place)}, and the token is not sent on. "
                f"Give the address at which {self.name} itself answers."
            )
        if response.is_unavailable:
            raise OldSiteFailed(f"{url} keeps answering {status}. Try again later.")
        if status != 200:
            raise self._wrong_product(f"It answers {status}")
        if len(response.body) >= MAX_BYTES:
            raise OldSiteFailed(f"An answer of {url} is over the limit of {MAX_BYTES >> 20} MiB.")
        try:
            # PHP files that were saved with a BOM send it first.
            return msgspec.json.decode(response.body.removeprefix(b"\xef\xbb\xbf"))
        except (ValueError, RecursionError):
            raise self._wrong_product("Its answer is not JSON") from None

    def _wrong_product(self, sign: str) -> OldSiteFailed:
        return OldSiteFailed(f"{self.site.url} does not seem to be {self.name}. {sign}.")


class Shlink(Api):
    name, page_size, identity = "Shlink", 200, ("shortCode", "domain")
    ending = r"/rest(/v[123](/short-urls)?)?"
    # A limited key gets a total that matches its shorter list, and no route reveals the limit.
    warnings = ("If the key is limited to an author or a domain, other links may be missing.",)

    _prefix = ""
    _has_rules = True

    def _ask_page(self, number: int, size: int, by_date: bool) -> FetchResponse:
        order = "dateCreated-DESC" if by_date else "shortCode-ASC"
        query = {"page": number + 1, "itemsPerPage": size, "orderBy": order}
        for prefix in [self._prefix] if self._prefix else ["/rest/v3", "/rest/v2"]:
            if (response := self._get(f"{prefix}/short-urls", query)).status != 404:
                self._prefix = prefix
                break
        return response

    def _read_page(self, document: Any) -> tuple[object, Any]:
        return document["shortUrls"]["data"], document["shortUrls"]["pagination"]["totalItems"]

    def complete(self, item: Item) -> None:
        # The first releases with rules did not say which links have them.
        if not item.get("hasRedirectRules", self._has_rules and "deviceLongUrls" not in item):
            return
        path = f"{self._prefix}/short-urls/{quote(str(item.get('shortCode')), safe='')}"
        domain = {"domain": item["domain"]} if item.get("domain") else {}
        response = self._get(f"{path}/redirect-rules", domain)
        if response.status in (400, 404):
            self._has_rules = b"short-url-not-found" in response.body
        elif isinstance(document := self._document(response), dict):
            item["redirectRules"] = document.get("redirectRules")


class Yourls(Api):
    name, page_size, identity = "YOURLS", 500, ("shorturl",)
    ending = r"/yourls-api\.php|/admin(/\w+\.php)?"

    def _ask_page(self, number: int, size: int, by_date: bool) -> FetchResponse:
        form = {"action": "stats", "format": "json", "filter": "last" if by_date else "bottom"}
        form |= {"start": str(number * size), "limit": str(size), "signature": self._token}
        # A POST keeps the token out of the old site's access log.
        headers = {"content-type": "application/x-www-form-urlencoded"}
        return self.site.ask("POST", "/yourls-api.php", headers, urlencode(form).encode())

    def _read_page(self, document: Any) -> tuple[object, Any]:
        return list((document.get("links") or {}).values()), document["stats"]["total_links"]


class Kutt(Api):
    name, page_size, identity = "Kutt", 50, ("address", "domain")
    ending = r"/api(/v2)?(/links)?"

    _path = ""

    def _ask_page(self, number: int, size: int, by_date: bool) -> FetchResponse:
        # An admin gets everyone's links from Kutt 2 with `all`, and from Kutt 3 at another path.
        query = {"limit": size, "skip": number * size, "all": "true"}
        if not self._path:
            response = self._get("/api/v2/links/admin", query)
            if response.status == 200 and response.media_type == "application/json":
                self._path = "/api/v2/links/admin"
                return response
            if response.is_unavailable:
                return response
            self._path = "/api/v2/links"
            self.notes.append("Unless the key is an admin's, these are only its user's links.")
        return self._get(self._path, query)

    def _read_page(self, document: Any) -> tuple[object, Any]:
        return document["data"], document["total"]

    def complete(self, item: Item) -> None:
        """Normalise `link` and `visit_count`, which the admin's list formats for display."""
        if isinstance(item.get("link"), dict):
            item["link"] = item["link"].get("url")
        if isinstance(item.get("visit_count"), str):
            item["visit_count"] = item["visit_count"].replace(",", "")


APIS: dict[str, type[Api]] = {"shlink": Shlink, "yourls": Yourls, "kutt": Kutt}
