"""Build the `Link` that the API returns from a stored link and its visit totals."""

import math
from zoneinfo import ZoneInfo

from linklet.base.periods import day_number
from linklet.base.times import to_datetime
from linklet.links import restrictions
from linklet.links.codes.aliases import shown_aliases
from linklet.links.field_table import api_values
from linklet.models.link import Link, LinkRecord
from linklet.models.popularity import trend
from linklet.models.visit_totals import VisitTotals


def link_view(
    record: LinkRecord,
    totals: VisitTotals,
    short_url: str,
    now: float,
    zone: ZoneInfo,
    *,
    is_blocked: bool,
) -> Link:
    expires_at, extras = record.expires_at, record.extras
    values = api_values(record)
    values["confirm"] = record.restrictions.needs_confirmation
    return Link(
        **values,
        code=record.code,
        short_url=short_url,
        aliases=shown_aliases(record) if extras.aliases else [],
        url=record.url,
        blocked=is_blocked,
        flag=extras.flag.state if extras.flag else None,
        flag_reason=extras.flag.reason if extras.flag else None,
        created_at=to_datetime(record.created_at),
        ttl=None if expires_at is None else _seconds_left(expires_at, now),
        state=restrictions.state(record, now),
        visits_left=record.restrictions.visits_left,
        protected=record.restrictions.password_hash is not None,
        banned=record.restrictions.banned,
        visits=totals.visits + extras.imported_visits,
        imported_visits=extras.imported_visits,
        bots=totals.bots,
        shares=totals.shares,
        trend=trend(totals.scores, now),
        recent=totals.recent_visits(day_number(now, zone)),
    )


def _seconds_left(expires_at: float, now: float) -> int:
    # Stored moments are rounded to the millisecond, which must not add a second here.
    return max(1, math.ceil(expires_at - now - 0.001)) if now < expires_at else 0
