"""/api/v1/box"""

from typing import Annotated

from fastapi import Query, Request, Response
from pydantic import Field, StrictBool, StrictStr

from linklet.base.errors import NotFound
from linklet.base.validation import Fields
from linklet.community.views import BoxHint, BoxResult
from linklet.web.api.routing import open_router, poster, problems, visitor
from linklet.web.context import app_of, remember_guest
from linklet.web.failures import count_guess

router = open_router("box")
_CODE = "The link in whose panel the box is. Without one it is the home page's."


class BoxLine(Fields):
    text: StrictStr
    code: StrictStr = Field("", description=_CODE)
    domain: StrictStr = Field("", description="For a new link, if not the default one.")
    reuse: StrictBool = Field(True, description="False makes a separate link for a known URL.")


@router.get("/box")
def box_hint(
    request: Request, text: str = "", code: Annotated[str, Query(description=_CODE)] = ""
) -> BoxHint:
    """What a line would do. This changes nothing."""
    return app_of(request).box.hint(visitor(request), text, code)


@router.post(
    "/box",
    responses={
        201: {"model": BoxResult, "description": "A link or a comment was made"},
        **problems(404, 409, 410),
    },
)
def run_box(request: Request, response: Response, line: BoxLine) -> BoxResult:
    """Do what a line in the box asks. The text `?` gives the syntax."""
    user = poster(request)
    try:
        result = app_of(request).box.run(
            user, line.text, line.code, reuse=line.reuse, domain=line.domain
        )
    except NotFound as error:
        count_guess(request, error, has_code=True)
        raise
    if result.has_posted:
        remember_guest(request, response)
    response.status_code = 201 if result.comment or (result.link and not result.reused) else 200
    return result
