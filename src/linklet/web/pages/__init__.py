"""The pages. They are rendered on the server, and work without JavaScript."""

from linklet.web.pages import blocked, home, popular, sessions, stats

ROUTERS = (home.router, sessions.router, stats.router, popular.router, blocked.router)
