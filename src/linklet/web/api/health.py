"""/-/health"""

from typing import Literal

from fastapi import APIRouter, Request
from pydantic import BaseModel

from linklet.web.api.routing import problems
from linklet.web.context import app_of

router = APIRouter(tags=["site"])


class Health(BaseModel):
    status: Literal["ok"]


@router.head("/-/health", include_in_schema=False)
@router.get("/-/health", responses=problems(503))
def health(request: Request) -> Health:
    """Whether the site can reach its store. It needs no key."""
    app_of(request).store.ping()
    return Health(status="ok")
