"""One press does one thing: a form that is sent again gets its first answer, and does nothing.

Each page puts a random `submission` into its forms. The same one with the same values is a double
click or a reload.
"""

import asyncio
import hashlib
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec
from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.requests import ClientDisconnect

from linklet.accounts.submissions import Submissions
from linklet.base.errors import Conflict, StoreError
from linklet.web.context import SESSION_COOKIE, app_of, session_user

Handler = Callable[[Request], Coroutine[Any, Any, Response]]
_Answer = tuple[int, list[tuple[bytes, bytes]], bytes]

_WAIT_SECONDS = 60
_POLL_SECONDS = 0.1


def page_router() -> APIRouter:
    return APIRouter(include_in_schema=False, route_class=_PageRoute)


class _PageRoute(APIRoute):
    def get_route_handler(self) -> Handler:
        handler = super().get_route_handler()

        async def handle(request: Request) -> Response:
            # An upload's route checks its sender before it reads the form, and calls `once` itself.
            if request.method != "POST" or self.body_field is None:
                return await handler(request)
            try:
                form = await request.form()
            except ClientDisconnect:
                return Response(status_code=400)
            return await once(request, form, partial(handler, request))

        return handle


async def once(
    request: Request, form: FormData, work: Callable[[], Awaitable[Response]]
) -> Response:
    if not form.get("submission"):
        return await work()
    submissions, secret = app_of(request).submissions, await _secret(request, form)
    deadline = time.monotonic() + _WAIT_SECONDS
    try:
        is_signed_in = await run_in_threadpool(session_user, request) is not None
        while not await run_in_threadpool(submissions.begin, secret, is_signed_in=is_signed_in):
            if answer := await run_in_threadpool(submissions.answer, secret):
                return _replayed(answer)
            if time.monotonic() > deadline:
                raise Conflict("This form was sent before. Look whether it took effect.")
            await asyncio.sleep(_POLL_SECONDS)
    except StoreError:
        # While the store takes no writes, no form can do anything twice, but a search still works.
        return await work()
    response = None
    try:
        return (response := await work())
    finally:
        with suppress(StoreError):
            await run_in_threadpool(_record, submissions, secret, response)


async def _secret(request: Request, form: FormData) -> bytes:
    parts: list[object] = [request.scope["path"], request.scope["query_string"]]
    parts.append(request.cookies.get(SESSION_COOKIE))
    for name, value in form.multi_items():
        if isinstance(value, str):
            parts.append((name, value))
        else:
            parts.append((name, hashlib.sha256(await value.read()).digest()))
            await value.seek(0)
    return hashlib.sha256(ascii(parts).encode()).digest()


def _record(submissions: Submissions, secret: bytes, response: Response | None) -> None:
    if response is None or response.status_code >= 400:
        submissions.abandon(secret)
    else:
        answer = response.status_code, response.raw_headers, response.body
        submissions.finish(secret, msgspec.msgpack.encode(answer))


def _replayed(answer: bytes) -> Response:
    status, headers, body = msgspec.msgpack.decode(answer, type=_Answer)
    response = Response(body, status)
    response.raw_headers = headers
    return response
