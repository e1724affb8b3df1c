"""The JSON API."""

from linklet.web.api import health, links, popular, stats

ROUTERS = (links.router, stats.router, stats.public_router, popular.router, health.router)
