"""What the gate needs the store for: checking a link's password, and using its visits."""

import hashlib
import secrets

from linklet.core.errors import Forbidden, Gone, quoted
from linklet.core.gate import state, with_gate
from linklet.core.limits import Limit
from linklet.core.link import LinkRecord
from linklet.core.passwords import password_bytes
from linklet.services.hashing import Hasher
from linklet.services.limits import Limits
from linklet.services.lookup import read_again
from linklet.store.protocols import LinkStore

_MAX_PROVEN = 1000


class Gatekeeper:
    def __init__(self, links: LinkStore, limits: Limits, hasher: Hasher) -> None:
        self._links = links
        self._limits = limits
        self._hasher = hasher
        self._key = secrets.token_bytes(32)
        self._proven: set[bytes] = set()

    def check_password(self, link: LinkRecord, password: str, client: str) -> None:
        """Raises Forbidden or TooManyRequests.

        Each run of Argon2 costs the client an attempt. A password that this process has found right
        needs no run and costs none, so a roomful of people behind one address all get in.
        """
        if (stored := link.gate.password_hash) is None:
            return
        if not password:
            raise Forbidden("This link needs a password.")
        # Spent first in any case, or a client over its limit could go on testing guesses.
        self._limits.spend(Limit.LINK_PASSWORDS, client)
        pair = stored.encode() + b" " + password_bytes(password)
        proof = hashlib.blake2b(pair, key=self._key, digest_size=16).digest()
        if proof in self._proven:
            self._limits.refund(Limit.LINK_PASSWORDS, client)
            return
        if not self._hasher.matches(stored, password):
            raise Forbidden("That is not the password.")
        if len(self._proven) >= _MAX_PROVEN:
            self._proven.clear()
        self._proven.add(proof)

    def use_visits(
        self, code: str, link_id: int, wanted: int, now: float
    ) -> tuple[int, LinkRecord]:
        """How many of `wanted` visitors may pass, and the link as it then is. Raises Gone.

        The count is part of the link, and is written only if that is unchanged since it was read.
        So it is exact among all processes, and never outruns an edit or a delete.
        """
        while True:
            if (link := read_again(self._links, code, link_id)) is None:
                raise Gone(f"The link {quoted(code)} was deleted.")
            if state(link, now) != "live":
                return 0, link
            if (left := link.gate.visits_left) is None:
                return wanted, link
            granted = min(wanted, left)
            used = with_gate(link, {"used": link.gate.used + granted})
            if stored := self._links.update(link, used):
                return granted, stored
