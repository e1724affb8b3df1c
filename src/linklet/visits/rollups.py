"""Move events from journals into day rollups and packs, and drop what is past `keep_visits`.

No step needs a transaction. The events to move are sealed in the journal first; a rollup records
the number of its last event, and a pack has a fixed key; only then does the journal let them go.
"""

import struct
from collections.abc import Collection
from itertools import accumulate

from linklet.base.times import DAY
from linklet.models.visit_totals import Ledger, Pack, Rollup
from linklet.store.protocols import Store
from linklet.visits.days import Day, event_count, runs_by_day
from linklet.visits.dimensions import Labels
from linklet.visits.events import KEPT, encode_journal, journal_of

_SCOPES_AT_ONCE = 50
# A round unpacks about this much. Journals past it wait for the next.
_BYTES_AT_ONCE = 8192 * KEPT.size
# Enough for the largest journal. Other nodes could otherwise keep one full for ever.
_MAX_ROUNDS = 256
_TIMES = struct.Struct(f"<I{KEPT.size - 4}x")


class Rollups:
    def __init__(self, store: Store, labels: Labels, keep_seconds: int) -> None:
        self._ledgers = store.ledgers
        self._history = store.history
        self._labels = labels
        self._keep_seconds = keep_seconds

    def roll_up(self, scopes: Collection[int]) -> None:
        """Roll up what is sealed in these scopes' journals."""
        ordered = sorted(scopes)
        for start in range(0, len(ordered), _SCOPES_AT_ONCE):
            full: Collection[int] = ordered[start : start + _SCOPES_AT_ONCE]
            for _ in range(_MAX_ROUNDS):
                if not (full := self._roll_up(full)):
                    break

    def forget_old_visits(self, now: float) -> None:
        """Single visits go a UTC day at a time, once that whole day is past `keep_visits`."""
        first_day = int(now - self._keep_seconds) // DAY
        while scopes := self._ledgers.with_events_before(first_day * DAY, _SCOPES_AT_ONCE):
            self._ledgers.apply(None, scopes, _seal)
            self._roll_up(scopes)
        # Labels last a little longer, for events that reach a journal late.
        self._history.forget(packs_before=first_day, labels_before=first_day - 2)

    def _roll_up(self, scopes: Collection[int]) -> set[int]:
        """Return the scopes whose journals are still full."""
        ledgers = self._ledgers.get(scopes, with_journals=True).values()
        journals = {ledger.scope: journal_of(ledger) for ledger in ledgers}
        sealed = [scope for scope, journal in journals.items() if journal.sealed]
        if not sealed:
            return set()
        before = accumulate((journals[scope].sealed for scope in sealed), initial=0)
        taken = [s for s, size in zip(sealed, before, strict=False) if size < _BYTES_AT_ONCE]
        journals = {scope: journals[scope] for scope in taken}
        runs = {
            (scope, day): run
            for scope, journal in journals.items()
            for day, run in runs_by_day(journal, journal.sealed).items()
        }
        names = self._labels.names(event for run in runs.values() for event in run.events)
        stored = self._history.rollups_at(runs.keys())
        rollups: list[Rollup] = []
        packs: list[Pack] = []
        for (scope, number), run in runs.items():
            journal = journals[scope]
            old = journal.unless_deleted(stored.get((scope, number)))
            if events := run.missing_from(old):
                day = Day(old)
                if scope > 0:
                    data = b"".join([KEPT.pack(*event) for event in events])
                    start = journal.pack_start + event_count(day.counts)
                    packs.append(Pack(scope, number, start, data))
                day.add(events, run.returns_missing_from(old), names)
                rollups.append(day.rollup(scope, number, run.numbers[-1] + 1, journal.pack_start))
        self._history.add(packs, rollups)
        full = set(sealed[len(taken) :])
        deleted_meanwhile: dict[int, int] = {}

        def let_go(ledger: Ledger) -> None:
            journal = journal_of(ledger)
            if journal.deleted != journals[ledger.scope].deleted:
                deleted_meanwhile[ledger.scope] = journal.deleted
            if journal.sealed and journal.rolled == journals[ledger.scope].rolled:
                journal.release_sealed()
                if journal.seal():
                    full.add(ledger.scope)
                ledger.oldest = min(_TIMES.iter_unpack(journal.events), default=[None])[0]
                ledger.journal = encode_journal(journal)

        self._ledgers.apply(None, journals.keys(), let_go)
        for scope, deleted in deleted_meanwhile.items():
            self._history.remove(scope, deleted)
        return full


def _seal(ledger: Ledger) -> None:
    journal = journal_of(ledger)
    journal.seal(if_full=False)
    ledger.journal = encode_journal(journal)
