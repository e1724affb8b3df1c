"""A stored link and its figures, as callers see them."""

import math
from zoneinfo import ZoneInfo

from linklet.base.periods import day_number
from linklet.base.times import optional_datetime, to_datetime
from linklet.links import restrictions
from linklet.links.codes.aliases import shown_aliases
from linklet.models.link import Link, LinkRecord
from linklet.models.popularity import trend
from linklet.models.redirect_options import NO_OPTIONS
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
    expires_at, its_restrictions = record.expires_at, record.restrictions
    redirect_options = record.extras.redirect_options or NO_OPTIONS
    return Link(
        code=record.code,
        short_url=short_url,
        aliases=shown_aliases(record) if record.extras.aliases else [],
        url=record.url,
        title=record.title,
        tags=list(record.tags),
        public=record.public,
        blocked=is_blocked,
        flag=record.extras.flag.state if record.extras.flag else None,
        flag_reason=record.extras.flag.reason if record.extras.flag else None,
        mode=record.extras.mode,
        created_at=to_datetime(record.created_at),
        expires_at=optional_datetime(expires_at),
        ttl=None if expires_at is None else _seconds_left(expires_at, now),
        state=restrictions.state(record, now),
        starts_at=optional_datetime(its_restrictions.starts_at),
        max_visits=its_restrictions.max_visits,
        visits_left=its_restrictions.visits_left,
        disabled=its_restrictions.disabled,
        fallback_url=its_restrictions.fallback_url,
        protected=its_restrictions.password_hash is not None,
        confirm=its_restrictions.needs_confirmation,
        banned=its_restrictions.banned,
        visits=totals.visits + record.extras.imported_visits,
        imported_visits=record.extras.imported_visits,
        bots=totals.bots,
        shares=totals.shares,
        trend=trend(totals.scores, now),
        recent=totals.recent_visits(day_number(now, zone)),
        forward_query=redirect_options.forward_query,
        forward_path=redirect_options.forward_path,
        template=redirect_options.template,
        redirect_status=redirect_options.redirect_status,
        preview=redirect_options.preview,
        rules=list(redirect_options.rules),
        split=list(redirect_options.split),
    )


def _seconds_left(expires_at: float, now: float) -> int:
    # Stored moments are rounded to the millisecond, which must not add a second here.
    return max(1, math.ceil(expires_at - now - 0.001)) if now < expires_at else 0
