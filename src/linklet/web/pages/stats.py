"""The analytics pages of a link, a tag and the site."""

from collections.abc import Callable
from datetime import time, timedelta
from functools import partial
from typing import Annotated, TypeVar
from urllib.parse import quote

from fastapi import APIRouter, Query, Request
from starlette.responses import Response

from linklet.analytics.analytics import LINKS_PER_PAGE
from linklet.base.address import panel_path
from linklet.base.errors import InvalidInput
from linklet.base.paging import MAX_PAGE_SIZE
from linklet.base.periods import PeriodQuery
from linklet.models.stats import PublicStats, Stats
from linklet.web.context import app_of, session_user, signed_in_user
from linklet.web.forms import go_to
from linklet.web.periods import Period
from linklet.web.rendering import render

router = APIRouter(include_in_schema=False)

_DEFAULT_DAYS = 30
_Days = Annotated[int, Query(ge=0, le=3660, description="0 is all time.")]
_Limit = Annotated[int | None, Query(ge=1, le=MAX_PAGE_SIZE)]
AnyStats = TypeVar("AnyStats", bound=Stats | PublicStats)


@router.get("/-/stats")
def dashboard(
    request: Request,
    period: Period,
    days: _Days = _DEFAULT_DAYS,
    tag: str = "",
    limit: _Limit = None,
    cursor: str = "",
) -> Response:
    user = signed_in_user(request)
    read = partial(app_of(request).analytics.for_group, user, tag, limit=limit)
    api = f"/api/v1/tags/{quote(tag, safe='')}/stats" if tag else "/api/v1/stats"
    stats, values = _read(request, partial(read, cursor=cursor), period, days, read)
    values |= {"limit": limit, "cursor": cursor, "page_size": LINKS_PER_PAGE}
    return _page(request, "dashboard.html", stats, user=user, tag=tag, api=api, **values)


@router.get("/-/stats/{code}")
def link_stats(
    request: Request, code: str, period: Period, days: _Days = _DEFAULT_DAYS
) -> Response:
    app, user = app_of(request), session_user(request)
    read = partial(app.analytics.for_viewer, user, code)
    stats, values = _read(request, read, period, days, read)
    if isinstance(stats, PublicStats):
        return go_to(request, panel_path(code))
    assert user
    api = f"/api/v1/links/{quote(code, safe='')}/stats"
    link_view = app.links.get(user, code)
    return _page(request, "stats.html", stats, user=user, link=link_view, api=api, **values)


def _read(
    request: Request,
    read: Callable[[PeriodQuery], AnyStats],
    period: PeriodQuery,
    days: int,
    fallback: Callable[[PeriodQuery], AnyStats],
) -> tuple[AnyStats, dict[str, object]]:
    """Read the analytics. For an invalid range, show the `fallback` range with the error."""
    last_days = app_of(request).analytics.last_days
    chosen = None if period.start or period.end else days
    try:
        stats = read(last_days(days, period) if days else period)
    except InvalidInput as error:
        stats = fallback(last_days(_DEFAULT_DAYS, PeriodQuery()))
        return stats, {"days": None, "error": str(error), "typed": period}
    return stats, {"days": chosen, "error": None, "typed": period}


def _page(request: Request, template: str, stats: Stats, **values: object) -> Response:
    first, last = stats.start.date(), (stats.end - timedelta(seconds=1)).date()
    shown = {"from": first.isoformat(), "to": last.isoformat(), "tz": stats.tz, "by": stats.by}
    # The picker has whole days, but a download or a next page must have exactly this range.
    exact = shown | {
        name: moment.isoformat()
        for name, moment in (("from", stats.start), ("to", stats.end))
        if moment.time() != time()
    }
    status = 422 if values["error"] else 200
    return render(request, template, status, stats=stats, shown=shown, exact=exact, **values)
