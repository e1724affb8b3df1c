"""Other shorteners' APIs, as thin adapters over the services."""

from linklet.web.compat import tinyurl

ROUTERS = (tinyurl.router,)
