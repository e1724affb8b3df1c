"""CSV in place of JSON."""

from collections.abc import Iterator
from itertools import chain
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import Query, Request
from starlette.concurrency import iterate_in_threadpool
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from linklet.base.spreadsheet import BOM
from linklet.web.context import SESSION_COOKIE, bearer_key

Format = Annotated[Literal["json", "csv"], Query(alias="format")]

OR_CSV: dict[int | str, dict[str, Any]] = {
    200: {"content": {"text/csv": {"schema": {"type": "string"}}}}
}


def csv_download(name: str, chunks: Iterator[str]) -> Response:
    return _CsvDownload(name, chunks)


class _CsvDownload(StreamingResponse):
    """A CSV response that starts with a byte order mark, for Excel, only if a browser asks.

    Most CSV parsers would take the mark for a part of the first column's name.
    """

    def __init__(self, name: str, chunks: Iterator[str]) -> None:
        super().__init__(chunks, media_type="text/csv", headers=named(f"{name}.csv"))
        self._chunks = chunks

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if _is_from_browser(Request(scope)):
            self.body_iterator = iterate_in_threadpool(chain([BOM], self._chunks))
        await super().__call__(scope, receive, send)


def _is_from_browser(request: Request) -> bool:
    is_click = request.headers.get("sec-fetch-mode") == "navigate"
    return bearer_key(request) is None and (is_click or SESSION_COOKIE in request.cookies)


def named(name: str, how: Literal["attachment", "inline"] = "attachment") -> dict[str, str]:
    """The Content-Disposition header. The file name may be a user's text, in any script."""
    return {"content-disposition": f"{how}; filename*=UTF-8''{quote(name, safe='')}"}
