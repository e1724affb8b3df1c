"""All of a site's records, as streams in bounded memory."""

import hashlib
import heapq
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby
from typing import Any

import msgspec
from msgspec import Struct

from linklet.models.account import FIRST_ACCOUNT, TokenKind
from linklet.models.visit_totals import NOT_FOUND
from linklet.store.protocols import BulkTable, Store
from linklet.store.record_types import (
    CODES,
    RECORD_TYPES,
    SECRETS,
    TOKENS,
    USERS,
    VISIT_TOTALS,
    Key,
    R,
    RecordType,
)

# MongoDB's driver gives large integers as a subclass of int.
_encode = msgspec.msgpack.Encoder(enc_hook=int).encode

Progress = Callable[[str, int, int], None]
"""Is told the step, and how many of how many records it has done."""

# What a site has by only being started, signed in to, and asked for codes that it lacks.
_INCIDENTAL: dict[RecordType[Any], Callable[[Any], bool]] = {
    USERS: lambda account: account == FIRST_ACCOUNT,
    TOKENS: lambda token: token.kind in (TokenKind.SIGN_IN, TokenKind.SESSION),
    SECRETS: lambda secret: True,
    VISIT_TOTALS: lambda totals: totals.stats_key == NOT_FOUND,
}


def pages(table: BulkTable[R], after: Key | None = None) -> Iterator[list[R]]:
    """In key order."""
    while page := table.read(after, table.kind.page):
        yield page
        after = table.kind.key_of(page[-1])


def records(table: BulkTable[R], after: Key | None = None) -> Iterator[R]:
    return chain.from_iterable(pages(table, after))


def is_empty(store: Store) -> bool:
    """Whether it has only what every new store has."""
    return all(
        store.bulk.table(kind).read(None, 2) in ([], [FIRST_ACCOUNT]) for kind in RECORD_TYPES
    )


def first_kind_in_use(store: Store) -> RecordType[Any] | None:
    """None for a store with nothing to lose."""
    for kind in (CODES, *RECORD_TYPES):
        is_incidental = _INCIDENTAL.get(kind, lambda record: False)
        if not all(map(is_incidental, records(store.bulk.table(kind)))):
            return kind
    return None


class Digest:
    """A fingerprint of a run of records."""

    def __init__(self) -> None:
        self._hash = hashlib.blake2b(digest_size=16)

    def add(self, record: Struct) -> None:
        self._hash.update(_encode(record))

    def __str__(self) -> str:
        return self._hash.hexdigest()


def mirror(wanted: Iterable[R], table: BulkTable[R], on_record: Callable[[R], None]) -> int:
    """Make the shelf hold exactly these records, given in key order. Return how many differed.

    Only differences are written, so a second call goes on where an interrupted one stopped, and a
    call that returns 0 has checked every record. `on_record` gets each, as the shelf has it.
    """
    writes: list[R] = []
    removals: list[R] = []
    differences = 0

    def flush() -> None:
        for change, batch in ((table.remove, removals), (table.write, writes)):
            if batch:
                change(batch)
                batch.clear()

    for new, old in _side_by_side(table.kind, wanted, records(table)):
        if old is not None and old == new:
            on_record(old)
            continue
        differences += 1
        if new is not None:
            on_record(new)
            writes.append(new)
        elif old is not None:
            removals.append(old)
        if len(writes) + len(removals) >= table.kind.page:
            flush()
    flush()
    return differences


def _side_by_side(
    kind: RecordType[R], left: Iterable[R], right: Iterable[R]
) -> Iterator[tuple[R | None, R | None]]:
    def keyed(side: int, run: Iterable[R]) -> Iterator[tuple[Key, int, R]]:
        return ((kind.key_of(record), side, record) for record in run)

    for _, group in groupby(heapq.merge(keyed(0, left), keyed(1, right)), lambda item: item[0]):
        sides = {side: record for _, side, record in group}
        yield sides.get(0), sides.get(1)
