"""The public links and tags that are popular now."""

from fastapi import APIRouter, Request
from starlette.responses import Response

from linklet.core.popularity import WINDOWS, Window
from linklet.web.context import app_of, session_user
from linklet.web.rendering import render

router = APIRouter(include_in_schema=False)
_SHOWN = 25


@router.get("/-/popular")
def popular(request: Request, window: Window = "week") -> Response:
    ranking = app_of(request).ranking
    return render(
        request,
        "popular.html",
        user=session_user(request),
        window=window,
        windows=WINDOWS,
        links=ranking.links(window, _SHOWN),
        tags=ranking.tags(window, _SHOWN),
    )
