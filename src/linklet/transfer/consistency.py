"""What must hold between the records of a site, a page of records at a time."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, NamedTuple

from linklet.base.errors import quoted
from linklet.models.account import ANONYMOUS_ID
from linklet.models.link import LinkRecord
from linklet.models.visit_totals import Ledger
from linklet.store import record_types
from linklet.store.protocols import Store
from linklet.store.record_types import Code, Kind, R
from linklet.visits.days import Summary, event_count, runs_by_day
from linklet.visits.events import KEPT, journal_of

_DAYS = range(100_000)


class _Parent(NamedTuple):
    field: str
    existing: Callable[[Store, Collection[Any]], Collection[Any]]


def _users(store: Store, ids: Collection[int]) -> set[int]:
    return {ANONYMOUS_ID, *(one.id for one in store.users.by_ids(ids))}


def _links(store: Store, ids: Collection[int]) -> set[int]:
    """Those in the trash too."""
    found = {one.id for one in store.links.by_ids(ids)}
    return found | {one.id for one in store.trash.by_ids(set(ids) - found)}


def _scopes(store: Store, scopes: Collection[int]) -> set[int]:
    return _links(store, scopes) | {scope for scope in scopes if scope < 0}


_OF_LINK = _Parent("link_id", _links)
_OF_LEDGER = _Parent("scope", lambda store, scopes: store.ledgers.get(scopes))
_PARENTS: dict[Kind[Any], _Parent] = {
    record_types.TOKENS: _Parent("user_id", _users),
    record_types.LISTS: _Parent("owner", _users),
    record_types.LIST_ITEMS: _Parent(
        "list_id", lambda store, ids: set(filter(store.lists.get, ids))
    ),
    record_types.VERSIONS: _OF_LINK,
    record_types.COMMENTS: _OF_LINK,
    record_types.BULK_CHANGES: _OF_LINK,
    record_types.OUTBOX: _Parent(
        "webhook", lambda store, _: {one.id for one in store.webhooks.all()}
    ),
    record_types.LEDGERS: _Parent("scope", _scopes),
    record_types.ROLLUPS: _OF_LEDGER,
    record_types.PACKS: _OF_LEDGER,
}


def attached(store: Store, kind: Kind[R], page: Sequence[R]) -> Sequence[R]:
    """Those records whose link, user, list, ledger or webhook is in the store."""
    if (parent := _PARENTS.get(kind)) is None:
        return page
    existing = parent.existing(store, {getattr(record, parent.field) for record in page})
    return [record for record in page if getattr(record, parent.field) in existing]


def code_faults(store: Store, page: Sequence[Code]) -> Iterator[str]:
    links = [(one.code, one.link) for one in page if one.link]
    owners = _users(store, {link.owner for _, link in links})
    for code, link in links:
        if code not in link.codes:
            yield f"The code {quoted(code)} leads to a link that does not have it."
        elif code == link.code:
            if not link.url:
                yield f"The link {quoted(code)} has lost a part of its destination."
            if link.owner not in owners:
                yield f"The link {quoted(code)} belongs to user {link.owner}, who is not there."
        for other in set(link.codes) - {code}:
            holder = store.links.find(other)
            if not isinstance(holder, LinkRecord) or holder.id != link.id:
                yield f"The code {quoted(other)} does not lead to its link {quoted(link.code)}."


def ledger_faults(store: Store, page: Sequence[Ledger]) -> dict[int, str]:
    """By scope. `page` is in key order."""
    shelf, scopes = store.bulk.shelf(record_types.ROLLUPS), set()
    # Most ledgers have no rollups, so this asks once for each scope that has.
    after = page[0].scope - 1
    while (found := shelf.read((after, _DAYS.stop), 1)) and found[0].scope <= page[-1].scope:
        scopes.add(after := found[0].scope)
    faults = {one.scope: _visits_fault(store, one, one.scope in scopes) for one in page}
    return {scope: fault for scope, fault in faults.items() if fault}


def _visits_fault(store: Store, ledger: Ledger, has_rollups: bool) -> str | None:
    """Each event that a ledger has numbered is in its journal or in a rollup, and no other is."""
    journal = journal_of(ledger)
    numbered = journal.rolled - journal.deleted + len(journal.events) // KEPT.size
    rollups = store.history.summaries(ledger.scope, _DAYS, len(_DAYS)) if has_rollups else []
    rollups = [rollup for rollup in rollups if not journal.is_deleted(rollup)]
    by_day = {rollup.day: rollup for rollup in rollups}
    found = sum(event_count(Summary.of(rollup).counts) for rollup in rollups)
    found += sum(
        len(run.missing_from(by_day.get(day))) for day, run in runs_by_day(journal).items()
    )
    if found != numbered:
        return f"have {found:,} events in their charts, where {numbered:,} were counted"
    if (total := ledger.visits + ledger.bots + ledger.shares) < numbered:
        return f"have {numbered:,} events in their charts, but a total of {total:,}"
    return None
