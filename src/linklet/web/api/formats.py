"""CSV in place of JSON."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import Query
from starlette.responses import Response, StreamingResponse

Format = Annotated[Literal["json", "csv"], Query(alias="format")]

OR_CSV: dict[int | str, dict[str, Any]] = {
    200: {"content": {"text/csv": {"schema": {"type": "string"}}}}
}


def csv_download(name: str, chunks: Iterator[str]) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}.csv"
    headers = {"content-disposition": disposition}
    return StreamingResponse(chunks, media_type="text/csv", headers=headers)
