"""CSV in place of JSON."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from fastapi import Query
from starlette.responses import Response, StreamingResponse

from linklet.web.downloads import named

Format = Annotated[Literal["json", "csv"], Query(alias="format")]

OR_CSV: dict[int | str, dict[str, Any]] = {
    200: {"content": {"text/csv": {"schema": {"type": "string"}}}}
}


def csv_download(name: str, chunks: Iterator[str]) -> Response:
    return StreamingResponse(chunks, media_type="text/csv", headers=named(f"{name}.csv"))
