"""The JSON API."""

from linklet.web.api import (
    account,
    blocked,
    fetch,
    health,
    keys,
    links,
    lists,
    popular,
    qr,
    stats,
    users,
)

ROUTERS = (
    links.router,
    fetch.router,
    lists.router,
    lists.public_router,
    qr.router,
    blocked.router,
    stats.router,
    stats.public_router,
    popular.router,
    account.public_router,
    account.reading_router,
    account.router,
    keys.router,
    users.router,
    health.router,
)
