"""The stored state of the check for dead links."""

from msgspec import Struct


class CheckRun(Struct, frozen=True):
    """The lock that lets one process at a time check links, and the background check's progress."""

    version: int = 0
    # The process that has the lock.
    holder: str = ""
    held_until: float = 0.0
    is_pending: bool = False
    # The check has finished the links from this id upward.
    cursor: int | None = None
    finished_at: float | None = None
