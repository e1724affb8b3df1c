"""What cannot be undone asks first, by name, on a page of its own."""

from collections.abc import Mapping

from fastapi import Request, Response

from linklet.core.account import User
from linklet.web.rendering import render


def ask_first(
    request: Request,
    user: User,
    question: str,
    consequence: str,
    button: str,
    way_out: str,
    fields: Mapping[str, object] = {},
    template: str = "ask.html",
    **values: object,
) -> Response:
    """Its button posts `fields` to the same address again, with `sure`. `way_out` is a path."""
    values |= {"question": question, "consequence": consequence, "button": button}
    return render(request, template, user=user, way_out=way_out, fields=fields, **values)
