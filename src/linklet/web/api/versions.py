"""/api/v1/links/{code}/history"""

from fastapi import Request

from linklet.core.link import Link
from linklet.core.paging import DEFAULT_PAGE_SIZE
from linklet.core.versions import VersionPage
from linklet.web.api.paging import Cursor, PageSize
from linklet.web.api.preconditions import IfMatch
from linklet.web.api.routing import caller, keyed_router, problems
from linklet.web.context import app_of

router = keyed_router("links")


@router.get("/links/{code}/history", responses=problems(404))
def link_history(
    request: Request,
    code: str,
    limit: PageSize = DEFAULT_PAGE_SIZE,
    cursor: Cursor = "",
) -> VersionPage:
    """Who changed what and when, latest first."""
    return app_of(request).versions.page(caller(request), code, limit, cursor)


@router.post("/links/{code}/history/{number}/restore", responses=problems(404, 412))
def restore_version(request: Request, code: str, number: int, if_match: IfMatch) -> Link:
    """Go back to a version. The password and the codes stay, and a past expiry is not restored."""
    return app_of(request).editor.restore(caller(request), code, number, if_match)
