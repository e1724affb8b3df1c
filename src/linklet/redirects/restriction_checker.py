"""What the gate needs the store for: checking a link's password, and using its visits."""

import hashlib
import secrets
from collections.abc import Sequence
from typing import Literal

from linklet.accounts.hashing import Hasher, password_bytes
from linklet.accounts.policy import may_manage
from linklet.accounts.rate_limits import Limits
from linklet.base.errors import Forbidden, Gone, quoted
from linklet.links.lookup import read_again
from linklet.links.restrictions import state, with_restrictions
from linklet.models.account import Actor, Guest
from linklet.models.link import LinkRecord
from linklet.settings.rate_limits import Limit
from linklet.store.protocols import LinkStore

_MAX_PROVEN = 1000
REPEAT_SECONDS = 120
_MAX_ADMITTED = 64


Admission = Literal["admitted", "repeat", "refused"]


class RestrictionChecker:
    def __init__(self, links: LinkStore, limits: Limits, hasher: Hasher) -> None:
        self._links = links
        self._limits = limits
        self._hasher = hasher
        self._key = secrets.token_bytes(32)
        self._proven: set[bytes] = set()

    def check_password(self, link: LinkRecord, password: str, client: str, user: Actor) -> None:
        """Raises Forbidden or TooManyRequests.

        Each run of Argon2 costs the client an attempt. A password that this process has found right
        needs no run and costs none, so a roomful of people behind one address all get in.
        """
        if (stored := link.restrictions.password_hash) is None:
            return
        if not password:
            raise Forbidden("This link needs a password.")
        # Spent first in any case, or a client over its limit could go on testing guesses.
        self._limits.spend(Limit.LINK_PASSWORDS, client)
        # A client can forge its address. Guessers must not shut out those who are signed in.
        who = (
            "guest"
            if isinstance(user, Guest)
            else user.id
            if may_manage(user, link.owner)
            else "member"
        )
        self._limits.spend(Limit.LINK_FAILURES, subject := f"{link.id} {who}")
        pair = stored.encode() + b" " + password_bytes(password)
        proof = hashlib.blake2b(pair, key=self._key, digest_size=16).digest()
        if proof in self._proven:
            self._limits.refund(Limit.LINK_PASSWORDS, client)
        elif not self._hasher.matches(stored, password):
            raise Forbidden("That is not the password.")
        self._limits.refund(Limit.LINK_FAILURES, subject)
        if len(self._proven) >= _MAX_PROVEN:
            self._proven.clear()
        self._proven.add(proof)

    def use_visits(
        self, code: str, link_id: int, forms: Sequence[str], now: float
    ) -> tuple[list[Admission], LinkRecord]:
        """Let in as many visitors as the link has room for. Return it as it then is. Raises Gone.

        Each visitor comes with a hash of the form that they sent, or "". A form that was let in a
        moment ago is let in again, and uses no visit.

        The count is part of the link, and is written only if that is unchanged since it was read.
        So it is exact among all processes, and never outruns an edit or a delete.
        """
        while True:
            if (link := read_again(self._links, code, link_id)) is None:
                raise Gone(f"The link {quoted(code)} was deleted.")
            left, current = link.restrictions.visits_left, state(link, now)
            room = 0 if current != "live" else len(forms) if left is None else left
            recent = [
                one for one in link.restrictions.admitted if abs(now - one[1]) < REPEAT_SECONDS
            ]
            admitted = dict(recent if current in ("live", "used_up") else ())
            results: list[Admission] = []
            granted = 0
            for form in forms:
                if form in admitted:
                    results.append("repeat")
                elif granted < room:
                    results.append("admitted")
                    granted += 1
                    admitted |= {form: now} if form else {}
                else:
                    results.append("refused")
            if left is None or not granted:
                return results, link
            latest = tuple(admitted.items())[-_MAX_ADMITTED:]
            used = with_restrictions(
                link, {"used": link.restrictions.used + granted, "admitted": latest}
            )
            if stored := self._links.update(link, used):
                return results, stored
