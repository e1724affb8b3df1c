"""What Shlink's routes share: the key, the reading of a request, CORS, and failures.

These routes ignore cookies, so any origin may call them: a caller needs an API key.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import parse_qsl

import msgspec
from fastapi import APIRouter, Request
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.responses import Response

from linklet.accounts.policy import Scope
from linklet.app import App
from linklet.base.errors import InvalidInput, LinkletError, StoreError, Unauthorized
from linklet.models.account import Actor
from linklet.web.compat.shlink.inputs import Input
from linklet.web.compat.shlink.problems import Refusal, refusal_for
from linklet.web.context import app_of, key_user
from linklet.web.problems import retry_headers

VERSIONS = ("1", "2", "3")

T = TypeVar("T", bound=Input)
log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Call:
    """An authenticated request."""

    app: App
    user: Actor
    request: Request
    content: bytes

    def part(self, name: str) -> str:
        return str(self.request.path_params[name])

    def query(self, model: type[T]) -> T:
        values: dict[str, object] = {}
        lists: dict[str, list[str]] = {}
        for key, value in _parameters(self.request):
            # PHP's lists: tags[]=a, or tags[0]=a.
            name, bracket, _ = key.partition("[")
            if bracket:
                lists.setdefault(name, []).append(value)
            else:
                values[name] = value
        return model.parse(values | lists, "query parameter")

    def body(self, model: type[T]) -> T:
        """Parse the body. As in Shlink, it is read as JSON whatever its Content-Type."""
        try:
            fields = msgspec.json.decode(self.content or b"{}")
        except (ValueError, RecursionError):
            raise Refusal(400, "malformed-request-body", "The body is not valid JSON.") from None
        return model.parse(fields, "field")


Handler = Callable[[Call], object]
"""Runs in a thread. It returns a response, or what to send as JSON, or None for a 204."""


def route(
    router: APIRouter, method: str, path: str, *, is_single_step: bool = False
) -> Callable[[Handler], Handler]:
    """Register a handler. Shlink's "single step" is a GET that writes, with a key in its query."""
    scope = Scope.READ if method == "GET" and not is_single_step else Scope.WRITE

    def add(handler: Handler) -> Handler:
        async def endpoint(request: Request) -> Response:
            app, key = app_of(request), request.headers.get("x-api-key")
            if is_single_step:
                key = request.query_params.get("apiKey") or key
            try:
                require_version(request)
                user = await run_in_threadpool(_authenticate, request, key, scope)
                content = b"" if method in ("GET", "DELETE") else await request.body()
                call = Call(app, user, request, content)
                response = await run_in_threadpool(lambda: _rendered(handler(call)))
            except (Refusal, LinkletError, HTTPException) as error:
                response = _failure(error)
            return for_any_origin(response)

        router.add_api_route(
            f"/rest/v{{version}}{path}",
            endpoint,
            methods=[method],
            name=handler.__name__,
            include_in_schema=False,
        )
        return handler

    return add


def require_version(request: Request) -> None:
    if request.path_params["version"] not in VERSIONS:
        raise nothing_here()


def nothing_here() -> Refusal:
    return Refusal(404, "not-found", "Shlink's API has no such route.")


def for_any_origin(response: Response) -> Response:
    response.headers["access-control-allow-origin"] = "*"
    return response


def _parameters(request: Request) -> list[tuple[str, str]]:
    """Decode strictly. Starlette would replace bad bytes with U+FFFD, and so change a URL."""
    try:
        return parse_qsl(request.scope["query_string"].decode(), True, errors="strict")
    except UnicodeError:
        raise InvalidInput("The query is not UTF-8 text.") from None


def _authenticate(request: Request, key: str | None, scope: Scope) -> Actor:
    if not key:
        detail = "Send an API key in the header X-Api-Key."
        raise Refusal(401, "missing-authentication", detail, expectedHeaders=["X-Api-Key"])
    try:
        return key_user(request, key, scope)
    except Unauthorized as error:
        raise Refusal(401, "invalid-api-key", str(error)) from None


def _rendered(result: object) -> Response:
    if isinstance(result, Response):
        return result
    if result is None:
        return Response(status_code=204)
    return Response(msgspec.json.encode(result), media_type="application/json")


def _failure(error: Refusal | LinkletError | HTTPException) -> Response:
    if isinstance(error, Refusal):
        return error.response()
    if isinstance(error, HTTPException):
        response = Refusal(error.status_code, None, error.detail).response()
        response.headers.update(error.headers or {})
        return response
    if isinstance(error, StoreError):
        log.error("%s", error)
    response = refusal_for(error).response()
    response.headers.update(retry_headers(error))
    return response
