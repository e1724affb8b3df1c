"""/-/doctor, where `linklet doctor` learns how its request arrived."""

import hmac

from fastapi import APIRouter, Request
from starlette.responses import JSONResponse, Response

from linklet.base.errors import Forbidden
from linklet.doctor.proxy_check import PROBE_HEADER, PROBE_PATH, is_forwarded, probe_token
from linklet.web.context import app_of, config_warnings

router = APIRouter(include_in_schema=False)


@router.get(PROBE_PATH)
def probe(request: Request, long: bool = False) -> Response:
    """Report how the request arrived. `long` adds a header the size of the longest destination."""
    app = app_of(request)
    given = request.headers.get(PROBE_HEADER, "").encode(errors="replace")
    if not hmac.compare_digest(given, probe_token(app.store.site_id).encode()):
        raise Forbidden("This is for `linklet doctor`, run with this site's settings.")
    report = {
        "base_url": app.address.url,
        "is_forwarded": is_forwarded(request.headers),
        "troubles": config_warnings(request),
    }
    padding = {"x-padding": "x" * app.settings.max_url_bytes} if long else {}
    return JSONResponse(report, headers=padding)
