"""A lease in the store, so that one link checker runs at a time among all processes and nodes."""

import math
import secrets
from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from linklet.base.errors import Conflict
from linklet.base.times import MINUTE, Clock
from linklet.models.checks import CheckRun
from linklet.store.protocols import CheckStore

HOLD_SECONDS = MINUTE
RENEW_SECONDS = 15


def is_held(run: CheckRun, now: float) -> bool:
    """Whether the lease is held. A lease that ends far ahead is void: the clock was set back."""
    return now < run.held_until < now + 2 * HOLD_SECONDS


def change_run(store: CheckStore, change: Callable[[CheckRun], CheckRun | None]) -> CheckRun | None:
    """Update the checker's state, retrying on a conflict. Return it, or None if `change` does."""
    while True:
        old = store.run()
        new = change(old)
        if new is None or store.advance(new := replace(new, version=old.version + 1)):
            return new


class CheckerLock:
    """The lease expires unless it is renewed, so a checker that dies blocks no other for long."""

    def __init__(self, store: CheckStore, clock: Clock) -> None:
        self._store = store
        self._clock = clock
        self._name = secrets.token_hex(8)
        self._since = -math.inf

    @property
    def is_fresh(self) -> bool:
        """Whether a request that starts now will end before the lease can expire."""
        return self._since <= self._clock() < self._since + HOLD_SECONDS - RENEW_SECONDS

    def take(
        self, only_if: Callable[[CheckRun], bool] = lambda run: True, **changes: Any
    ) -> CheckRun | None:
        return self._hold(lambda run: not is_held(run, self._clock()) and only_if(run), changes)

    def renew(self, **changes: Any) -> None:
        """Extend the lease, and store `changes`. Raises Conflict if another checker has it."""
        is_due = changes or not self._since <= self._clock() < self._since + RENEW_SECONDS
        if is_due and not self._hold(self._is_ours, changes):
            raise Conflict("This check stalled, and another has taken over.")

    def give_up(self) -> None:
        self._since = -math.inf
        change_run(
            self._store,
            lambda run: replace(run, holder="", held_until=0.0) if self._is_ours(run) else None,
        )

    def _is_ours(self, run: CheckRun) -> bool:
        return run.holder == self._name

    def _hold(self, may: Callable[[CheckRun], bool], changes: dict[str, Any]) -> CheckRun | None:
        now = self._clock()
        held = changes | {"holder": self._name, "held_until": now + HOLD_SECONDS}
        if run := change_run(self._store, lambda old: replace(old, **held) if may(old) else None):
            self._since = now
        return run
