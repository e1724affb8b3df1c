"""The JSON API."""

from linklet.web.api import blocked, fetch, health, links, popular, qr, stats

ROUTERS = (
    links.router,
    fetch.router,
    qr.router,
    blocked.router,
    stats.router,
    stats.public_router,
    popular.router,
    health.router,
)
