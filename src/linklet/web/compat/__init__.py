"""Other shorteners' APIs, as thin adapters over the services."""

from linklet.web.compat import shlink, tinyurl, yourls

ROUTERS = (tinyurl.router, yourls.router, *shlink.ROUTERS)
