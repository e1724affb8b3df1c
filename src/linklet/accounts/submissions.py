"""Remember the answer to a form, so that a double click or a reload gets it again, on any node.

An answer can hold a new key or a session, so it is encrypted under a key that only the sender of
the form has. That key is used for one message, so a SHAKE-256 key stream is enough.
"""

import hashlib
import zlib

from linklet.accounts.credentials import SESSION_SECONDS
from linklet.base.errors import Conflict
from linklet.base.times import HOUR, MINUTE, Clock
from linklet.store.protocols import SubmissionStore

ANSWER_SECONDS = 10 * MINUTE
"""After this a repeat is refused, and no longer answered as before."""


class Submissions:
    """A `secret` stands for one form with all that was typed into it."""

    def __init__(self, store: SubmissionStore, clock: Clock) -> None:
        self._store = store
        self._clock = clock

    def begin(self, secret: bytes, *, is_signed_in: bool) -> bool:
        """Whether it is the first time. A member can reload for as long as a session lasts."""
        now = self._clock()
        return self._store.claim(
            _key(secret), now, now + (SESSION_SECONDS if is_signed_in else HOUR)
        )

    def finish(self, secret: bytes, answer: bytes) -> None:
        self._store.set_answer(_key(secret), _ciphered(secret, zlib.compress(answer)))

    def abandon(self, secret: bytes) -> None:
        """The form was refused, so it may be sent again."""
        self._store.remove(_key(secret))

    def answer(self, secret: bytes) -> bytes | None:
        """None while there is none yet. Raises Conflict once it is no longer kept."""
        stored = self._store.answer(_key(secret))
        if stored == b"":
            raise Conflict("This form was sent earlier, so nothing was done again.")
        return stored and zlib.decompress(_ciphered(secret, stored))


def _key(secret: bytes) -> str:
    return hashlib.sha256(b"key" + secret).hexdigest()


def _ciphered(secret: bytes, data: bytes) -> bytes:
    stream = hashlib.shake_256(b"answer" + secret).digest(len(data))
    return (int.from_bytes(data) ^ int.from_bytes(stream)).to_bytes(len(data))
