"""The figures of a link, a tag and the site."""

from fastapi import Request, Response

from linklet.core.figures import GroupStats, PublicStats, Stats, Visit, VisitPage
from linklet.core.paging import DEFAULT_PAGE_SIZE
from linklet.core.spreadsheet import models_csv, stats_csv
from linklet.web.api.formats import OR_CSV, Format, csv_download
from linklet.web.api.paging import PageSize
from linklet.web.api.routing import caller, keyed_router, open_router, problems, viewer
from linklet.web.context import app_of
from linklet.web.periods import Period, Range

router = keyed_router("stats")
public_router = open_router("stats")
_FOUND = OR_CSV | problems(404)


@public_router.get("/links/{code}/stats", response_model=Stats | PublicStats, responses=_FOUND)
def link_stats(
    request: Request, code: str, period: Period, kind: Format = "json"
) -> Stats | PublicStats | Response:
    """A link's figures, by default for its whole life.

    Anyone but its owner and the admins gets the visits, shares and trend of a public link.
    """
    stats = app_of(request).analytics.for_viewer(viewer(request), code, period)
    if kind == "json":
        return stats
    rows = stats_csv(stats) if isinstance(stats, Stats) else models_csv(PublicStats, [stats])
    return csv_download(f"stats-{code}", rows)


@router.get("/links/{code}/visits", response_model=VisitPage, responses=_FOUND)
def link_visits(
    request: Request,
    code: str,
    period: Range,
    limit: PageSize = DEFAULT_PAGE_SIZE,
    cursor: str = "",
    kind: Format = "json",
) -> VisitPage | Response:
    """Single visits of people and bots, latest first. CSV has the whole range, in one piece."""
    analytics, user = app_of(request).analytics, caller(request)
    if kind == "json":
        return analytics.visits(user, code, period, limit, cursor)
    visits = analytics.every_visit(user, code, period)
    return csv_download(f"visits-{code}", models_csv(Visit, visits))


@router.get("/tags/{tag:path}/stats", response_model=GroupStats, responses=_FOUND)
def tag_stats(
    request: Request, tag: str, period: Period, kind: Format = "json"
) -> GroupStats | Response:
    """The visits that your links got while they had this tag. An admin's take in every link."""
    stats = app_of(request).analytics.for_group(caller(request), tag, period)
    return stats if kind == "json" else csv_download(f"stats-{tag}", stats_csv(stats))


@router.get("/stats", response_model=GroupStats, responses=OR_CSV)
def site_stats(request: Request, period: Period, kind: Format = "json") -> GroupStats | Response:
    """The figures of all your links. An admin's are those of the whole site."""
    stats = app_of(request).analytics.for_group(caller(request), None, period)
    return stats if kind == "json" else csv_download("stats", stats_csv(stats))
