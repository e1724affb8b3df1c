"""TinyURL's /api-create.php"""

from fastapi import APIRouter, Request
from starlette.concurrency import run_in_threadpool
from starlette.responses import PlainTextResponse, Response

from linklet.accounts.policy import Scope
from linklet.base.errors import InvalidInput, LinkletError, Unauthorized, quoted
from linklet.models.account import Actor
from linklet.web.compat.calls import (
    Parameters,
    called_domain,
    keyless_caller,
    read_parameters,
    refusal,
)
from linklet.web.context import app_of, bearer_key, key_user
from linklet.web.problems import retry_headers

router = APIRouter(include_in_schema=False)


@router.get("/api-create.php")
@router.post("/api-create.php")
async def tinyurl_create(request: Request) -> Response:
    try:
        parameters = await read_parameters(request)
        return PlainTextResponse(await run_in_threadpool(_create, request, parameters))
    except LinkletError as error:
        status, message = refusal(error)
        return PlainTextResponse(f"Error: {message}", status, retry_headers(error))


def _create(request: Request, parameters: Parameters) -> str:
    user = _caller(request, parameters.get("api_token") or bearer_key(request))
    # An unknown parameter is probably the rest of an unencoded URL. Ignoring it would cut the URL.
    if unknown := parameters.keys() - {"url", "alias", "api_token"}:
        raise InvalidInput(
            f"Unknown parameter {quoted(min(unknown))}. If it is part of the URL, write & as %26."
        )
    fields = {
        "url": parameters.get("url", ""),
        "code": parameters.get("alias") or None,
        "domain": called_domain(request),
    }
    return app_of(request).shortener.shorten(user, fields).link.short_url


def _caller(request: Request, key: str | None) -> Actor:
    app = app_of(request)
    if key:
        return key_user(request, key, Scope.WRITE)
    if not app.guest_policy.is_open:
        raise Unauthorized("This site is private. Send an API key as api_token.")
    return keyless_caller(request)
