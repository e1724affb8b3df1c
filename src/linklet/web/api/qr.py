"""/api/v1/links/{code}/qr"""

from typing import Annotated

from fastapi import Query, Request, Response

from linklet.links.codes.qr import DEFAULT_SIZE, MAX_SIZE, MIN_SIZE, ImageFormat, qr_image
from linklet.web.api.formats import named
from linklet.web.api.routing import open_router, problems
from linklet.web.context import app_of

router = open_router("links")
_TYPES = {"svg": "image/svg+xml", "png": "image/png"}


@router.get(
    "/links/{code}/qr",
    response_class=Response,
    responses={200: {"content": {name: {} for name in _TYPES.values()}}, **problems(404, 410)},
)
def link_qr(
    request: Request,
    code: str,
    kind: Annotated[ImageFormat, Query(alias="format")] = "svg",
    size: Annotated[int, Query(ge=MIN_SIZE, le=MAX_SIZE, description="In pixels.")] = DEFAULT_SIZE,
) -> Response:
    """A QR code of the short URL plus `?qr`, which marks a scan. 410 if ended with no fallback."""
    app = app_of(request)
    code = app.lookup.printable_code(code, app.clock())
    image = qr_image(app.address.short_url(code), kind, size)
    return Response(image, media_type=_TYPES[kind], headers=named(f"{code}.{kind}", "inline"))
