"""Delete an account with all that it owns, in steps that are safe to interrupt and to repeat."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from linklet.core.account import User
from linklet.core.times import Clock, to_millisecond
from linklet.services.passwords import Passwords
from linklet.services.users import Users, spare_first_admin
from linklet.store.protocols import Store

CleanUp = Callable[[int], object]
"""Removes all of one kind that the user with this id owns. It must be safe to repeat."""

# A request that was let in before the deletion began has ended by then.
SETTLE_SECONDS = 120
_BATCH = 100


class Deletion:
    """The account is marked first, which locks it. It goes last, so no work is ever forgotten."""

    def __init__(
        self,
        store: Store,
        users: Users,
        passwords: Passwords,
        clean_ups: Sequence[CleanUp],
        clock: Clock,
    ) -> None:
        self._stored_users = store.users
        self._users = users
        self._passwords = passwords
        self._clean_ups = clean_ups
        self._clock = clock

    def delete_own(self, user: User, password: str | None, client: str) -> None:
        spare_first_admin(user.id, "deleted")
        self._passwords.confirm(user, password, client)
        self.delete(user)

    def delete(self, user: User) -> None:
        """It checks nobody's right to do so."""
        spare_first_admin(user.id, "deleted")
        now = to_millisecond(self._clock())
        self._users.change(user.id, lambda old: replace(old, deleted_at=now, password_hash=None))
        self._clean_up(user.id)

    def finish(self) -> None:
        """Remove what an interruption or a late request has left, and then free the names."""
        settled = self._clock() - SETTLE_SECONDS
        while accounts := self._stored_users.deleted(settled, _BATCH):
            for account in accounts:
                self._clean_up(account.id)
                self._stored_users.remove(account)

    def _clean_up(self, user_id: int) -> None:
        for clean_up in self._clean_ups:
            clean_up(user_id)
