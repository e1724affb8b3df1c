"""Shlink's problem documents. Its clients tell failures apart by their `type`."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

from starlette.responses import JSONResponse, Response

from linklet.base.errors import InvalidInput, LinkletError, NotFound
from linklet.web.problems import PROBLEM_JSON, problem_for

# Linklet's names for what it refuses, and Shlink's.
_ELEMENTS = {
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
    def __init__(self, status: int, kind: str | None, detail: str, **members: object) -> None:
        super().__init__(detail)
        self._status, self._kind, self._members = status, kind, members

    def response(self) -> Response:
        kind = self._kind
        document = {
            "type": f"https://shlink.io/api/error/{kind}" if kind else "about:blank",
            "title": kind.replace("-", " ").capitalize()
            if kind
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
    name, detail = _ELEMENTS.get(field, field), str(error)
    if field and detail.startswith(f"{field}:"):
        detail = name + detail.removeprefix(field)
    return Refusal(400, "invalid-data", detail, invalidElements=[name] if name else [])


@contextmanager
def missing_as(kind: str, **members: object) -> Iterator[None]:
    try:
        yield
    except NotFound as error:
        raise Refusal(404, kind, str(error), **members) from None
