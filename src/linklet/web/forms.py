"""What the forms share."""

from collections.abc import Callable
from typing import Annotated

from fastapi import Form, Request
from starlette.responses import RedirectResponse, Response

from linklet.core.errors import Conflict, InvalidInput, LinkletError, TooManyRequests
from linklet.web.failures import problem_for, retry_headers
from linklet.web.rendering import site_path

Text = Annotated[str, Form()]
Flag = Annotated[bool, Form()]

MENDABLE = (InvalidInput, Conflict, TooManyRequests)
"""Refusals after which a form is shown again."""


def shown_again(error: LinkletError, page: Callable[..., Response], **values: object) -> Response:
    """`page(error=..., **values)`, with the status and headers of the refusal."""
    problem = problem_for(error)
    response = page(error=problem, **values)
    # HTTP's 401 asks for an Authorization header, which a form does not send.
    response.status_code = 403 if problem.status == 401 else problem.status
    response.headers.update(retry_headers(error))
    return response


def go_to(request: Request, path: str, **query: object) -> Response:
    return RedirectResponse(site_path(request, path, **query), 303)
