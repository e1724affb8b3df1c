"""The JSON API."""

from linklet.web.api import blocked, health, links, popular, qr, stats

ROUTERS = (
    links.router,
    qr.router,
    blocked.router,
    stats.router,
    stats.public_router,
    popular.router,
    health.router,
)
