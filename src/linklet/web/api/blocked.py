"""/api/v1/blocked-hosts"""

from fastapi import Request
from pydantic import BaseModel, Field, StrictStr

from linklet.base.validation import Fields
from linklet.links.blocklist import Block
from linklet.web.api.routing import caller, keyed_router, problems
from linklet.web.context import app_of

router = keyed_router("moderation")


class NewBlock(Fields):
    host: StrictStr = Field(description="A name, an IP address, or a URL on the host.")


class Blocks(BaseModel):
    items: list[Block]


@router.get("/blocked-hosts", responses=problems(403))
def list_blocked_hosts(request: Request) -> Blocks:
    """Every blocked host, newest first. For admins."""
    return Blocks(items=app_of(request).blocklist.list(caller(request)))


@router.post("/blocked-hosts", status_code=201, responses=problems(400, 403, 408, 409, 413))
def block_host(request: Request, block: NewBlock) -> Block:
    """Refuse new links to a host and its subdomains, and stop those that exist. For admins."""
    return app_of(request).blocklist.block(caller(request), block.host)


@router.delete("/blocked-hosts/{host}", status_code=204, responses=problems(403, 404))
def unblock_host(request: Request, host: str) -> None:
    """The host's links work again. For admins."""
    app_of(request).blocklist.unblock(caller(request), host)
