"""/api/v1/domains"""

from fastapi import Request
from pydantic import BaseModel

from linklet.web.api.routing import open_site_router
from linklet.web.context import app_of

router = open_site_router("links")


class SiteDomain(BaseModel):
    domain: str
    url: str


class SiteDomains(BaseModel):
    items: list[SiteDomain]


@router.get("/domains")
def list_domains(request: Request) -> SiteDomains:
    """The domains that a link can be made on, the default one first."""
    address = app_of(request).address
    pairs = zip(address.domain_names, address.urls.values(), strict=True)
    return SiteDomains(items=[SiteDomain(domain=name, url=url) for name, url in pairs])
