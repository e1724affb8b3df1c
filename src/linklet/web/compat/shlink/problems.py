"""Shlink's problem documents. Its clients tell failures apart by their `type`."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

from starlette.responses import JSONResponse, Response

from linklet.base.errors import InvalidInput, LinkletError, NotFound
from linklet.web.problems import PROBLEM_JSON, problem_for

# Linklet's name of a field, and Shlink's, for `invalidElements`.
_FIELD_NAMES = {
    "url": "longUrl",
    "code": "customSlug",
    "starts_at": "validSince",
    "expires_at": "validUntil",
    "max_visits": "maxVisits",
    "mode": "forwardQuery",
    "rules": "redirectRules",
    "q": "searchTerm",
    "size": "itemsPerPage",
}


class Refusal(Exception):
    """An error in Shlink's format. `members` are further fields of the document."""

    def __init__(self, status: int, error_type: str | None, detail: str, **members: object) -> None:
        super().__init__(detail)
        self._status, self._error_type, self._members = status, error_type, members

    def response(self) -> Response:
        error_type = self._error_type
        document = {
            "type": f"https://shlink.io/api/error/{error_type}" if error_type else "about:blank",
            "title": error_type.replace("-", " ").capitalize()
            if error_type
            else HTTPStatus(self._status).phrase,
            "status": self._status,
            "detail": str(self),
            **{name: value for name, value in self._members.items() if value is not None},
        }
        return JSONResponse(document, self._status, media_type=PROBLEM_JSON)


def refusal_for(error: LinkletError) -> Refusal:
    if not isinstance(error, InvalidInput):
        problem = problem_for(error)
        return Refusal(problem.status, None, problem.detail)
    field = error.field or ""
    name, detail = _FIELD_NAMES.get(field, field), str(error)
    if field and detail.startswith(f"{field}:"):
        detail = name + detail.removeprefix(field)
    return Refusal(400, "invalid-data", detail, invalidElements=[name] if name else [])


@contextmanager
def missing_as(error_type: str, **members: object) -> Iterator[None]:
    try:
        yield
    except NotFound as error:
        raise Refusal(404, error_type, str(error), **members) from None
