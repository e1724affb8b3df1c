"""A share: someone shortened a URL again, and was given the link that it already had."""

import secrets
from collections import Counter
from collections.abc import Sequence

from linklet.core.ledger import Ledger
from linklet.core.link import LinkRecord
from linklet.store.protocols import Store


class Shares:
    def __init__(self, store: Store) -> None:
        self._store = store

    def count(self, links: Sequence[LinkRecord], user_id: int, now: float) -> None:
        shares = Counter(link.id for link in links)

        def add(ledger: Ledger) -> None:
            ledger.shares += shares[ledger.scope]

        batch = secrets.token_hex(8)
        self._store.ledgers.apply(batch, shares.keys(), add)
        self._store.ledgers.finish(batch)
