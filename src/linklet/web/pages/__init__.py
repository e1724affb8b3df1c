"""The pages. They are rendered on the server, and work without JavaScript."""

from linklet.web.pages import (
    account,
    blocked,
    home,
    keys,
    lists,
    popular,
    registration,
    sessions,
    stats,
    users,
)

ROUTERS = (
    home.router,
    lists.router,
    sessions.router,
    stats.router,
    popular.router,
    blocked.router,
    registration.router,
    account.router,
    keys.router,
    users.router,
)
