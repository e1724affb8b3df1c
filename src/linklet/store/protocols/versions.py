"""What the history of links needs from a store."""

from typing import Protocol

from linklet.core.versions import VersionRecord


class VersionStore(Protocol):
    """Versions go with their link."""

    def keep(self, version: VersionRecord) -> None:
        """Store it in place of any with its link and number, unless the link is gone."""

    def before(self, link_id: int, number: int, limit: int) -> list[VersionRecord]:
        """The last versions below this number, latest first."""
