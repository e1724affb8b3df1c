"""Try it."""

from fastapi import Request

from linklet.core.trial import Described, Trial
from linklet.web.api.routing import caller, keyed_router, problems
from linklet.web.context import app_of

router = keyed_router("links")


@router.get("/links/{code}/try", responses=problems(404))
def try_link(
    request: Request,
    code: str,
    device: str = "",
    system: str = "",
    language: str = "",
    country: str = "",
    path: str = "",
    query: str = "",
    at: str = "",
) -> Trial:
    """Where a described visitor would land, and why. It counts no visit."""
    traits = {"device": device, "system": system, "language": language, "country": country}
    described = Described.parse(traits | {"path": path, "query": query, "at": at or None})
    return app_of(request).courses.trial(caller(request), code, described)
