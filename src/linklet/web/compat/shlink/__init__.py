"""Shlink's REST API, under /rest."""

from linklet.web.compat.shlink import domains, rules, short_urls, site, tags, visits

# `site` must be last: it has the catch-all route.
ROUTERS = (
    visits.router,
    rules.router,
    short_urls.router,
    tags.router,
    domains.router,
    site.router,
)
