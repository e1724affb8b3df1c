"""A request that was answered, as one line of the spool."""

from msgspec import Struct


class Hit(Struct, array_like=True, gc=False):
    """Spools outlive an upgrade, so fields are only ever appended, with a default."""

    link_id: int
    at: int
    # HEAD requests and prefetches, which no person sees.
    is_automatic: bool
    agent: str
    # A hash of address and agent under a salt that lasts one day. The address is never kept.
    visitor: str = ""
    country: str | None = None
    referrer: str = ""
    language: str = ""
    source: str = ""
    is_scan: bool = False
