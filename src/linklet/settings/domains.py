"""The settings of each domain: its URL, and where its root and its unknown codes redirect."""

import json
from collections.abc import Iterable
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict

from linklet.base.address import SiteAddress, parse_domain_url
from linklet.base.destination import parse_destination
from linklet.base.errors import InvalidInput, quoted

MAX_DOMAINS = 100
_MAX_URL_BYTES = 2048

WebUrl = Annotated[
    str, AfterValidator(lambda text: parse_destination(text, ("http", "https"), _MAX_URL_BYTES))
]


class Domain(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    url: Annotated[str, AfterValidator(parse_domain_url)]
    root_url: WebUrl | None = None
    not_found_url: WebUrl | None = None


def as_tables(value: object) -> object:
    """Turn the setting `domains` into a list of dicts. A bare name becomes {"url": name}.

    An environment variable holds either names between commas, or JSON.
    """
    if isinstance(value, str) and value.lstrip().startswith("["):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            raise ValueError("expected names between commas, or valid JSON") from None
    elif isinstance(value, str):
        value = value.replace(",", " ").split()
    if isinstance(value, list | tuple):
        return [{"url": one} if isinstance(one, str) else one for one in value]
    return value


def refuse_loops(address: SiteAddress, urls: Iterable[str | None], *, has_home: bool) -> None:
    """Refuse a root_url or not_found_url that could redirect in a loop.

    Any short link or root of this site could lead back, now or after an edit. A page under /-/
    cannot, nor can the home page if there is one.
    """
    for url in filter(None, urls):
        path = address.code_in(f"{url}/" if url == address.url else url)
        is_home = has_home and url.rstrip("/") == address.url
        if path is not None and not path.startswith("-/") and not is_home:
            raise InvalidInput(
                f"A root_url or not_found_url could loop: {quoted(url)} is on this site."
            )
