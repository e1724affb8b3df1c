"""A stored link and its figures, as callers see them."""

import math
from zoneinfo import ZoneInfo

from linklet.base.periods import day_number
from linklet.base.times import optional_datetime, to_datetime
from linklet.links import restrictions as gate
from linklet.links.codes.aliases import shown_aliases
from linklet.models.link import Link, LinkRecord
from linklet.models.popularity import trend
from linklet.models.redirect_options import NO_AIM
from linklet.models.visit_totals import Ledger


def link_view(
    record: LinkRecord,
    ledger: Ledger,
    short_url: str,
    now: float,
    zone: ZoneInfo,
    *,
    is_blocked: bool,
) -> Link:
    expires_at, its_gate = record.expires_at, record.gate
    aim = record.extras.aim or NO_AIM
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
        state=gate.state(record, now),
        starts_at=optional_datetime(its_gate.starts_at),
        max_visits=its_gate.max_visits,
        visits_left=its_gate.visits_left,
        disabled=its_gate.disabled,
        fallback_url=its_gate.fallback_url,
        protected=its_gate.password_hash is not None,
        confirm=its_gate.needs_confirmation,
        banned=its_gate.banned,
        visits=ledger.visits + record.extras.imported_visits,
        imported_visits=record.extras.imported_visits,
        bots=ledger.bots,
        shares=ledger.shares,
        trend=trend(ledger.scores, now),
        recent=ledger.recent_visits(day_number(now, zone)),
        forward_query=aim.forward_query,
        forward_path=aim.forward_path,
        template=aim.template,
        redirect_status=aim.redirect_status,
        preview=aim.preview,
        rules=list(aim.rules),
        split=list(aim.split),
    )


def _seconds_left(expires_at: float, now: float) -> int:
    # Stored moments are rounded to the millisecond, which must not add a second here.
    return max(1, math.ceil(expires_at - now - 0.001)) if now < expires_at else 0
