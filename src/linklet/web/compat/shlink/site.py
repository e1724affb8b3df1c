"""Health, Mercure, the preflight of CORS, and every address under /rest that has no route."""

import logging

from fastapi import APIRouter, Request
from starlette.responses import JSONResponse, Response

from linklet.base.errors import StoreError
from linklet.base.times import DAY
from linklet.web.compat.shlink.problems import Refusal
from linklet.web.compat.shlink.routing import VERSIONS, Call, for_any_origin, nothing_here, route
from linklet.web.context import app_of

router = APIRouter(include_in_schema=False)

SHLINK_VERSION = "4.1.0"
"""Shlink's web client enables features by version. From 4.2 it would offer IP address rules."""

_METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"]

log = logging.getLogger(__name__)


@router.get("/rest/health")
@router.get("/rest/v{version}/health")
def shlink_health(request: Request) -> Response:
    if request.path_params.get("version", VERSIONS[0]) not in VERSIONS:
        return for_any_origin(nothing_here().response())
    app, status = app_of(request), 200
    try:
        app.store.ping()
    except StoreError as error:
        log.error("%s", error)
        status = 503
    document = {
        "status": "pass" if status == 200 else "fail",
        "version": SHLINK_VERSION,
        "links": {"about": app.address.url, "project": app.address.url},
    }
    return for_any_origin(JSONResponse(document, status, media_type="application/health+json"))


@route(router, "GET", "/mercure-info")
def mercure_info(call: Call) -> None:
    raise Refusal(501, "mercure-not-configured", "Linklet has no Mercure hub for live updates.")


@router.options("/rest/{path:path}")
async def preflight(request: Request) -> Response:
    headers = {
        "access-control-allow-methods": ", ".join(_METHODS),
        "access-control-allow-headers": request.headers.get("access-control-request-headers", "*"),
        "access-control-max-age": str(DAY),
    }
    return for_any_origin(Response(status_code=204, headers=headers))


@router.api_route("/rest/{path:path}", methods=_METHODS)
async def no_route() -> Response:
    return for_any_origin(nothing_here().response())
