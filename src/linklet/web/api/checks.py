"""/api/v1/link-check"""

from fastapi import Request

from linklet.links.health import CheckStatus
from linklet.web.api.routing import caller, keyed_router, problems
from linklet.web.context import app_of

router = keyed_router("links")


@router.get("/link-check")
def check_status(request: Request) -> CheckStatus:
    """Whether links are being checked. For admins. `GET /links?flagged=true` has the results."""
    return app_of(request).checker.status(caller(request))


@router.post("/link-check", status_code=202, responses=problems(409))
def check_links(request: Request) -> CheckStatus:
    """Check every link for a dead destination, in the background. For admins."""
    checker, user = app_of(request).checker, caller(request)
    checker.request(user)
    return checker.status(user)
