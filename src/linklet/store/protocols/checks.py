"""What the check for dead links needs from a store."""

from typing import Protocol

from linklet.core.checks import CheckRun


class CheckStore(Protocol):
    def run(self) -> CheckRun:
        """The default one, until another is stored."""

    def advance(self, new: CheckRun) -> bool:
        """Store it in place of the version before it. False if that is not the stored one."""
