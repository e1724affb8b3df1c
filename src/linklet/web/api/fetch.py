"""/api/v1/links/{code}/fetch"""

from fastapi import Request, Response

from linklet.web.api.routing import caller, keyed_router, problems
from linklet.web.context import app_of

router = keyed_router("links")


@router.post(
    "/links/{code}/fetch",
    status_code=202,
    response_class=Response,
    responses=problems(404, 409, 410),
)
def fetch_page(request: Request, code: str) -> None:
    """Fetch the destination in the background, for a missing title and whether it may be framed."""
    app_of(request).pages.request_as(caller(request), code)
