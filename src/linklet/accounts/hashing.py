"""Hash passwords with Argon2id, with a limit on the memory and threads that a process uses."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from linklet.base.errors import InvalidInput, TooManyRequests

if TYPE_CHECKING:
    from argon2 import PasswordHasher

# Above 32 MiB, glibc returns freed memory to the system instead of keeping a block per thread.
_MEMORY_KIB = 46 << 10
_PASSES = 2
# The queue's size. Each caller holds one of the server's threads, which other requests need too.
MAX_CALLERS = 16
_HASH = re.compile(
    r"\$argon2id\$v=19\$m=([1-9][0-9]{0,8}),t=([0-9]),p=1"
    r"\$[A-Za-z0-9+/]{21}[AQgw]\$[A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]"
)


def is_own_hash(text: str) -> bool:
    """Whether a hash is Argon2id within Linklet's costs. Others could take any time and memory."""
    found = _HASH.fullmatch(text)
    return bool(found and 8 <= int(found[1]) <= _MEMORY_KIB and 1 <= int(found[2]) <= _PASSES)


class Hasher:
    """Hashes one password at a time. A caller that finds the queue full gets TooManyRequests."""

    def __init__(self) -> None:
        self._places = threading.Semaphore(MAX_CALLERS)
        self._running = threading.Lock()

    def hash(self, password: str) -> str:
        with self._turn() as argon:
            return argon.hash(password_bytes(password))

    def matches(self, stored: str | None, password: str) -> bool:
        """Check a password. It is as slow with no stored hash, to hide which users exist."""
        from argon2.exceptions import VerifyMismatchError

        if stored is None:
            self.hash(password)
            return False
        try:
            with self._turn() as argon:
                return argon.verify(stored, password_bytes(password))
        except VerifyMismatchError:
            return False

    @contextmanager
    def _turn(self) -> Iterator["PasswordHasher"]:
        from argon2 import PasswordHasher

        if not self._places.acquire(blocking=False):
            raise TooManyRequests("The server is busy checking passwords.", 2)
        try:
            with self._running:
                yield PasswordHasher(time_cost=_PASSES, memory_cost=_MEMORY_KIB, parallelism=1)
        finally:
            self._places.release()


MIN_PASSWORD_LENGTH = 8
MAX_PASSWORD_LENGTH = 256


def check_password(password: str) -> None:
    if not MIN_PASSWORD_LENGTH <= len(password) <= MAX_PASSWORD_LENGTH:
        raise InvalidInput(
            f"A password has {MIN_PASSWORD_LENGTH} to {MAX_PASSWORD_LENGTH} characters.", "password"
        )


def password_bytes(password: str) -> bytes:
    """Normalise and encode a password, so that it matches however a keyboard composes accents."""
    # Normalising can take quadratic time. No spelling of a valid password is this long.
    typed = password[: 32 * MAX_PASSWORD_LENGTH]
    return unicodedata.normalize("NFKC", typed).encode(errors="surrogatepass")
