"""/domains. Linklet's domains and their redirects are settings, which no request changes."""

from fastapi import APIRouter

from linklet.base.errors import InvalidInput
from linklet.settings.domains import Domain
from linklet.web.compat.shlink import shapes
from linklet.web.compat.shlink.inputs import Blank, Input
from linklet.web.compat.shlink.naming import known_domain
from linklet.web.compat.shlink.routing import Call, route

router = APIRouter()

_SETTINGS = {
    "baseUrlRedirect": "root_url",
    "regular404Redirect": "not_found_url",
    "invalidShortUrlRedirect": "not_found_url",
}


class _Redirects(Input):
    domain: str
    base_url_redirect: Blank[str] = None
    regular_404_redirect: Blank[str] = None
    invalid_short_url_redirect: Blank[str] = None


@route(router, "GET", "/domains")
def list_domains(call: Call) -> object:
    call.query(Input)
    domains = [
        {
            "domain": shapes.authority(call.app.address, name),
            "isDefault": not name,
            "redirects": _redirects(domain),
        }
        for name, domain in call.app.settings.by_domain().items()
    ]
    # There are no default redirects: each domain has only its own.
    return {"domains": {"data": domains, "defaultRedirects": dict.fromkeys(_SETTINGS)}}


@route(router, "PATCH", "/domains/redirects")
def set_domain_redirects(call: Call) -> object:
    """Change nothing, but succeed if the settings already match, so a set-up script can rerun."""
    call.query(Input)
    body = call.body(_Redirects)
    domain = known_domain(call.app.address, body.domain)
    redirects = _redirects(call.app.settings.by_domain()[domain])
    for name, url in body.model_dump(by_alias=True, exclude_unset=True, exclude={"domain"}).items():
        if url != redirects[name]:
            raise InvalidInput(
                f"In Linklet this redirect is the domain's setting {_SETTINGS[name]}. "
                "Change it in the settings, and restart the server.",
                name,
            )
    return redirects


def _redirects(domain: Domain) -> shapes.Shape:
    return {name: getattr(domain, setting) for name, setting in _SETTINGS.items()}
