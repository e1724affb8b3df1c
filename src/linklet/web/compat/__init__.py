"""Other shorteners' APIs, as thin adapters over the services."""

from linklet.web.compat import shlink, tinyurl

ROUTERS = (tinyurl.router, *shlink.ROUTERS)
