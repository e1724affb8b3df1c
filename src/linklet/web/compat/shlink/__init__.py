"""Shlink's REST API, under /rest."""

from linklet.web.compat.shlink import domains, rules, short_urls, site, tags, visits

# The last takes every address that is left.
ROUTERS = (
    visits.router,
    rules.router,
    short_urls.router,
    tags.router,
    domains.router,
    site.router,
)
