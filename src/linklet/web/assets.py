"""The style sheets, scripts and icon. Their URLs contain a hash, so browsers can cache them."""

import hashlib
from importlib.resources import files

from fastapi import APIRouter
from starlette.responses import PlainTextResponse, Response

from linklet.base.errors import NotFound

_TYPES = {
    "site.css": "text/css",
    "site.js": "text/javascript",
    "lists.css": "text/css",
    "lists.js": "text/javascript",
    "questions.css": "text/css",
    "targeting.css": "text/css",
    "icon.svg": "image/svg+xml",
}
_CONTENTS = {name: (files("linklet.web") / "static" / name).read_bytes() for name in _TYPES}
_VERSIONS = {name: hashlib.sha256(content).hexdigest()[:8] for name, content in _CONTENTS.items()}

router = APIRouter(include_in_schema=False)


def asset_path(name: str) -> str:
    return f"/-/static/{name}?v={_VERSIONS[name]}"


@router.get("/-/static/{name}")
async def asset(name: str) -> Response:
    if name not in _CONTENTS:
        raise NotFound("There is no such file.")
    caching = {"cache-control": "public, max-age=31536000, immutable"}
    return Response(_CONTENTS[name], media_type=_TYPES[name], headers=caching)


@router.get("/favicon.ico")
async def favicon() -> Response:
    return await asset("icon.svg")


@router.get("/robots.txt")
async def robots() -> Response:
    return PlainTextResponse("User-agent: *\nDisallow: /-/\nDisallow: /api/\n")
