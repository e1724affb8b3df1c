"""Hits for tests that count them with no spool."""

import secrets
from hashlib import blake2b

from linklet.base.periods import PeriodQuery
from linklet.models.account import FIRST_ADMIN
from linklet.visits.hit import Hit
from tests.support.waiting import NOON
from tests.visits.browsers import CHROME

CRAWLER = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"


def visitor_hash(who):
    return int.from_bytes(blake2b(str(who).encode(), digest_size=4).digest())


def hit(link, at=NOON, who=0, *, agent=CHROME, **fields):
    return Hit(link.id, int(at), False, agent, visitor_hash(who), **fields)


def crowd(link, size, at=NOON, **fields):
    """One visit each by so many people."""
    return [hit(link, at, who, **fields) for who in range(size)]


def count(app, hits):
    batch = secrets.token_hex(8)
    app.counting.count_hits(batch, hits)
    app.store.visit_totals.finish(batch)


def link_stats(app, code="menu", **period):
    return app.analytics.for_link(FIRST_ADMIN, code, PeriodQuery(**period))


def group_stats(app, tag=None, user=FIRST_ADMIN, **period):
    return app.analytics.for_group(user, tag, PeriodQuery(**period))


def visit_log(app, code="menu", **period):
    return list(app.analytics.every_visit(FIRST_ADMIN, code, PeriodQuery(**period)))


def named(slices):
    return {one.name: one.visits for one in slices}
