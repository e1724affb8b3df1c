"""What is wrong with the way a request arrived. Nothing is kept, so nobody can plant a warning."""

from fastapi import Request

from linklet.core.arrival import Trouble, base_trouble, proxy_trouble
from linklet.web.context import app_of


def troubles(request: Request) -> list[Trouble]:
    return [one for one in (_proxy_trouble(request), address_trouble(request)) if one]


def address_trouble(request: Request) -> Trouble | None:
    settings = app_of(request).settings
    return base_trouble(request.headers, settings.base_url, settings.port)


def _proxy_trouble(request: Request) -> Trouble | None:
    peer = request.client.host if request.client else ""
    hops = ",".join(request.headers.getlist("x-forwarded-for")).replace(",", " ").split()
    # Another program's server may have put the visitor in the proxy's place already.
    if request.app.state.is_mounted and peer in hops:
        return None
    return proxy_trouble(request.headers, peer, app_of(request).proxies)
