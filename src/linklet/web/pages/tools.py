"""Shortening from elsewhere: the bookmarklet, the page that it opens, and ShareX."""

import json
from urllib.parse import quote

from fastapi import Request
from starlette.responses import Response

from linklet.accounts.policy import Scope
from linklet.base.address import SiteAddress
from linklet.base.errors import InvalidInput
from linklet.web.context import app_of, reader, signed_in_user
from linklet.web.page_routes import page_router
from linklet.web.problems import problem_for
from linklet.web.rendering import render

router = page_router()


@router.get("/-/shorten")
def offer_to_shorten(request: Request, url: str = "") -> Response:
    """Fill in the box with a URL, and do nothing more, since any site can link here."""
    app, user = app_of(request), reader(request)
    app.guest_policy.require_shortening(user)
    try:
        return render(request, "shorten.html", user=user, url=app.links.destination(url))
    except InvalidInput as error:
        return render(request, "shorten.html", 422, user=user, url="", error=problem_for(error))


@router.post("/-/account/sharex")
def download_sharex(request: Request) -> Response:
    """A ShareX configuration with a new API key, since an existing key cannot be read again."""
    user, app = signed_in_user(request), app_of(request)
    key = app.authenticator.create_key(user, "ShareX", [Scope.WRITE])
    uploader = {
        # ShareX reads {input} only in a file that says it is this recent.
        "Version": "14.0.0",
        "Name": f"Linklet ({app.address.hostname})",
        "DestinationType": "URLShortener",
        "RequestMethod": "POST",
        "RequestURL": f"{app.address.url}/api-create.php",
        "Headers": {"Authorization": f"Bearer {key}"},
        "Body": "FormURLEncoded",
        "Arguments": {"url": "{input}"},
        "URL": "{response}",
        "ErrorMessage": "{response}",
    }
    headers = {"content-disposition": 'attachment; filename="linklet.sxcu"'}
    return Response(json.dumps(uploader, indent=2), 200, headers, "application/octet-stream")


def bookmarklet(address: SiteAddress) -> str:
    page = json.dumps(f"{address.url}/-/shorten?url=")
    script = f'void(open({page}+encodeURIComponent(location.href),"_blank","noopener"))'
    # A browser takes the escapes out of a javascript: URL before it runs it.
    return "javascript:" + quote(script, safe='"(),/:=?+')
