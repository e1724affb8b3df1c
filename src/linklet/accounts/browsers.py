"""Recognise a browser that has signed in before, so that password guessing cannot lock it out."""

import hmac
import re
import secrets

from linklet.models.account import Account
from linklet.store.protocols import SecretStore

_SECRET = "browsers"
MAX_PROOFS = 5
"""A browser's cookie holds proofs for at most this many accounts."""


class KnownBrowsers:
    """Issues and checks cookie proofs, which pick a password rate limit and sign nobody in."""

    def __init__(self, site_secrets: SecretStore) -> None:
        self._secrets = site_secrets

    def note_sign_in(self) -> None:
        self._key()

    def has_anyone_signed_in(self) -> bool:
        return self._secrets.find(_SECRET) is not None

    def with_proof(self, proofs: str, account: Account) -> str:
        """The cookie's new value after a sign-in: the old `proofs` plus one for this account."""
        new = _proof(self._key(), account)
        return ".".join([new, *(old for old in _split(proofs) if old != new)][:MAX_PROOFS])

    def knows(self, proofs: str, account: Account) -> bool:
        key = self._secrets.find(_SECRET) if proofs else None
        return key is not None and any(
            hmac.compare_digest(proof, _proof(key, account)) for proof in _split(proofs)
        )

    def _key(self) -> bytes:
        return self._secrets.find(_SECRET) or self._secrets.settle(_SECRET, secrets.token_bytes(32))


def _proof(key: bytes, account: Account) -> str:
    """Sign the account's id. A password reset voids the proof, as an intruder may hold one."""
    return hmac.digest(key, f"{account.id} {account.keys_epoch}".encode(), "sha256")[:16].hex()


def _split(proofs: str) -> list[str]:
    return re.findall("[0-9a-f]{32}", proofs)[:MAX_PROOFS]
