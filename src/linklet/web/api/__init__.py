"""The JSON API."""

from linklet.web.api import health, links, popular, qr, stats

ROUTERS = (
    links.router,
    qr.router,
    stats.router,
    stats.public_router,
    popular.router,
    health.router,
)
