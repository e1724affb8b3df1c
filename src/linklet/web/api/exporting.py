"""/api/v1/export"""

from itertools import chain
from typing import Annotated

from fastapi import Query, Request
from starlette.responses import Response, StreamingResponse

from linklet.base.spreadsheet import BOM
from linklet.transfer.exported import ExportFormat
from linklet.web.api.routing import caller, keyed_router
from linklet.web.context import app_of

router = keyed_router("links")

_MEDIA_TYPES = {"csv": "text/csv", "jsonl": "application/jsonl"}
_CONTENT = {media_type: {"schema": {"type": "string"}} for media_type in _MEDIA_TYPES.values()}


@router.get("/export", response_class=StreamingResponse, responses={200: {"content": _CONTENT}})
def export_links(
    request: Request,
    kind: Annotated[ExportFormat, Query(alias="format")] = "csv",
    q: Annotated[str, Query(description="Starts of words in the code, URL, title or tags.")] = "",
    tag: str = "",
    flagged: Annotated[bool, Query(description="True: only dead or failing links.")] = False,
    bom: Annotated[
        bool, Query(description="True: CSV starts with the mark by which Excel knows UTF-8.")
    ] = False,
) -> Response:
    """Every link that matches, oldest first, in a form that an import reads."""
    chunks = app_of(request).exporter.chunks(caller(request), kind, q, tag, flagged)
    return StreamingResponse(
        chain([BOM], chunks) if bom and kind == "csv" else chunks,
        media_type=_MEDIA_TYPES[kind],
        headers={"content-disposition": f'attachment; filename="links.{kind}"'},
    )
