"""The pages. They are rendered on the server, and work without JavaScript."""

from linklet.web.pages import (
    account,
    blocked,
    home,
    keys,
    popular,
    registration,
    sessions,
    stats,
    users,
)

ROUTERS = (
    home.router,
    sessions.router,
    stats.router,
    popular.router,
    blocked.router,
    registration.router,
    account.router,
    keys.router,
    users.router,
)
