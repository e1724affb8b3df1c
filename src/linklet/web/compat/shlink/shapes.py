"""Linklet's values in the shapes of Shlink's replies."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from linklet.base.address import SiteAddress
from linklet.base.codes import split_code
from linklet.models.link import Link
from linklet.models.link_query import PageNumber, Totals

Shape = dict[str, Any]


def time(moment: datetime | None, zone: ZoneInfo) -> str | None:
    return None if moment is None else moment.astimezone(zone).isoformat(timespec="seconds")


def summary(totals: Totals) -> Shape:
    return {"total": totals.requests, "nonBots": totals.visits, "bots": totals.bots}


def authority(address: SiteAddress, domain: str) -> str:
    """Return a domain's host and port, since clients connect to the name that they are given."""
    return address.urls[domain].split("/")[2] if domain in address.urls else domain


def short_url(link: Link, address: SiteAddress, zone: ZoneInfo) -> Shape:
    code, domain = split_code(link.code)
    return {
        "shortCode": code,
        "shortUrl": link.short_url,
        "longUrl": link.url,
        "dateCreated": time(link.created_at, zone),
        "visitsSummary": summary(Totals(link.visits, link.bots)),
        "tags": link.tags,
        "meta": {
            "validSince": time(link.starts_at, zone),
            "validUntil": time(link.expires_at, zone),
            "maxVisits": link.max_visits,
        },
        "domain": authority(address, domain) if domain else None,
        "title": link.title,
        # The site's robots.txt allows crawlers on every link.
        "crawlable": True,
        "forwardQuery": link.forward_query,
        "hasRedirectRules": bool(link.rules),
    }


def paged(items: Sequence[object], total: int, page: PageNumber) -> Shape:
    size = page.size or max(total, 1)
    return {
        "data": items,
        "pagination": {
            "currentPage": page.number,
            "pagesCount": max(-(-total // size), 1),
            "itemsPerPage": size,
            "itemsInCurrentPage": len(items),
            "totalItems": total,
        },
    }
