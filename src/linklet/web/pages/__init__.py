"""The pages. They are rendered on the server, and work without JavaScript."""

from linklet.web.pages import (
    access,
    account,
    blocked,
    browse,
    checks,
    home,
    keys,
    lists,
    panel,
    registration,
    reports,
    sessions,
    stats,
    users,
    versions,
    webhooks,
)

ROUTERS = (
    home.router,
    lists.router,
    sessions.router,
    stats.router,
    browse.router,
    panel.router,
    access.router,
    reports.router,
    versions.router,
    blocked.router,
    checks.router,
    registration.router,
    account.router,
    keys.router,
    users.router,
    webhooks.router,
)
