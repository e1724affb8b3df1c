"""What the blocklist needs from a store."""

from typing import Protocol

from linklet.core.hosts import BlockedHost

REVISION = "blocklist revision"
"""The counter that every `add` and `remove` raises, even one that is a repeat."""


class BlockStore(Protocol):
    def add(self, blocked: BlockedHost) -> BlockedHost:
        """Return what is stored: the earlier record, if the host has one."""

    def remove(self, host: str) -> bool:
        """False if it was not there."""

    def all(self) -> list[BlockedHost]:
        """In no order."""

    def revision(self) -> int:
        """Cheap enough to poll. A change is visible before the revision that tells of it."""
