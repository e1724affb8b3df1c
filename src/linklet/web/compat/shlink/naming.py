"""How Shlink's clients name a domain, a link and a tag."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from urllib.parse import quote

from linklet.base.address import SiteAddress
from linklet.base.codes import on_domain
from linklet.base.errors import InvalidInput
from linklet.base.text import MAX_TAGS, parse_tag, tag_key
from linklet.web.compat.shlink.problems import Refusal, missing_as
from linklet.web.compat.shlink.routing import Call


def domain_of(address: SiteAddress, name: str) -> str:
    """Translate Shlink's name of a domain. Raises InvalidInput if the site has no such domain."""
    return "" if name == "DEFAULT" else address.parse_domain(name)


def known_domain(address: SiteAddress, name: str) -> str:
    try:
        return domain_of(address, name)
    except InvalidInput as error:
        raise Refusal(404, "domain-not-found", str(error), authority=name) from None


def any_domain(address: SiteAddress, name: str | None) -> str:
    """As `domain_of`, but accept any name: a link may be on a domain that is no longer set up."""
    try:
        return domain_of(address, name or "")
    except InvalidInput:
        # Escape the name: a code with a slash in it would be taken for a URL.
        return quote(name or "", safe="")


@contextmanager
def link_code(call: Call, domain: str | None) -> Iterator[str]:
    """Yield the code in the request's path, and turn a NotFound into Shlink's 404 for it."""
    code = call.part("code")
    with missing_as("short-url-not-found", shortCode=code, domain=domain):
        yield on_domain(code, any_domain(call.app.address, domain))


def tag_keys(names: Sequence[str], field: str) -> list[str]:
    if len(names) > MAX_TAGS:
        raise InvalidInput(f"{field}: give at most {MAX_TAGS} tags.", field)
    return [tag_key(parse_tag(name, field)) for name in names]
