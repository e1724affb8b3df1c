"""/tags. A tag exists while one of the caller's links has it."""

from collections.abc import Callable, Sequence

from fastapi import APIRouter

from linklet.base.errors import Conflict, InvalidInput, quoted
from linklet.base.text import MAX_TAG_LENGTH, parse_line
from linklet.links.bulk.plans import BulkJob
from linklet.links.link_query import MAX_LISTED_TAGS, Tag
from linklet.models.link_query import Selection, Totals
from linklet.web.compat.shlink import shapes
from linklet.web.compat.shlink.inputs import Blank, Input, Paged, parse_order
from linklet.web.compat.shlink.naming import tag_keys
from linklet.web.compat.shlink.problems import Refusal
from linklet.web.compat.shlink.routing import Call, route

router = APIRouter()

MAX_RETAGGED = 2000
"""The most links that one request retags: each is an edit, and Shlink's API cannot resume."""

_Row = tuple[Tag, Totals]
_ORDERS: dict[str, Callable[[_Row], int]] = {
    # Tags arrive sorted by name, and the sort is stable.
    "tag": lambda row: 0,
    "shortUrlsCount": lambda row: row[0].links,
    "visits": lambda row: row[1].requests,
    "nonBotVisits": lambda row: row[1].visits,
}


class _Listing(Paged):
    search_term: str = ""
    order_by: Blank[str] = None


class _Renaming(Input):
    old_name: str
    new_name: str


class _Deletion(Input):
    tags: tuple[str, ...] = ()


@route(router, "GET", "/tags")
def list_tags(call: Call) -> object:
    query = call.query(_Listing)
    _, descending = parse_order(query.order_by or "tag", ["tag"])
    names = [tag.name for tag in _tags(call, query)]
    return _paged(names[::-1] if descending else names, query)


@route(router, "GET", "/tags/stats")
def list_tag_stats(call: Call) -> object:
    query = call.query(_Listing)
    order, descending = parse_order(query.order_by or "tag", _ORDERS)
    tags = _tags(call, query)
    totals = call.app.link_query.totals(call.user, [tag.name for tag in tags])
    rows = sorted(zip(tags, totals, strict=True), key=_ORDERS[order])
    stats = [
        {"tag": tag.name, "shortUrlsCount": tag.links, "visitsSummary": shapes.summary(sums)}
        for tag, sums in (rows[::-1] if descending else rows)
    ]
    return _paged(stats, query)


@route(router, "PUT", "/tags")
def rename_tag(call: Call) -> None:
    call.query(Input)
    body = call.body(_Renaming)
    [new] = tag_keys([body.new_name], "newName")
    old = tag_in_use(call, body.old_name, "oldName")
    if new != old and _is_used(call, new):
        detail = f"The tag {quoted(body.new_name)} exists already."
        raise Refusal(409, "tag-conflict", detail, oldName=body.old_name, newName=body.new_name)
    job = BulkJob.parse({"action": "rename_tags", "tags": [body.old_name], "to_tag": body.new_name})
    _retag(call, [old], [job])


@route(router, "DELETE", "/tags")
def delete_tags(call: Call) -> None:
    names = call.query(_Deletion).tags
    if keys := tag_keys(names, "tags"):
        jobs = [BulkJob.parse({"action": "untag", "tag": one, "tags": [*names]}) for one in names]
        _retag(call, keys, jobs)


def tag_in_use(call: Call, name: str, field: str) -> str:
    """Return the tag's key, or refuse with a 404 if none of the caller's links has the tag."""
    [key] = tag_keys([name], field)
    if not _is_used(call, key):
        raise Refusal(404, "tag-not-found", f"No link is tagged {quoted(name)}.", tag=name)
    return key


def _is_used(call: Call, key: str) -> bool:
    return bool(call.app.link_query.count(call.user, Selection(tags=[key]), 1))


def _tags(call: Call, query: _Listing) -> list[Tag]:
    return call.app.link_query.tags(call.user, parse_line(query.search_term, "q", MAX_TAG_LENGTH))


def _paged(items: Sequence[object], query: _Listing) -> object:
    page = query.page_number()
    places = page.places(len(items), MAX_LISTED_TAGS)
    return {"tags": shapes.paged(items[places.start : places.stop], len(items), page)}


def _retag(call: Call, keys: list[str], jobs: list[BulkJob]) -> None:
    if call.app.link_query.count(call.user, Selection(tags=keys), MAX_RETAGGED + 1) > MAX_RETAGGED:
        raise InvalidInput(
            f"This would edit more than {MAX_RETAGGED:,} links. "
            "Use Linklet's bulk changes, which have no such limit."
        )
    reports = [call.app.bulk.run(call.user, job) for job in jobs]
    if failures := [item for report in reports for item in report.failures]:
        raise Conflict(
            f"Some links keep the tag, such as {quoted(failures[0].code)}: {failures[0].error}"
        )
