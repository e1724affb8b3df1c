"""An event: the record of one change to a link."""

from typing import Literal

from msgspec import Struct

Action = Literal["link.created", "link.changed", "link.deleted"]


class Event(Struct, frozen=True, gc=False):
    """Stored in the same write as its change, and removed once the webhooks have queued it."""

    id: str
    at: float
    # A user's id, ANONYMOUS_ID for a guest, or COLLECTOR.
    actor: int
    action: Action
    # 0 for a new link, until the store gives the link an id.
    link_id: int
    # The link as the API shows it after the change (or just before its deletion), as JSON.
    subject: str
    # The fields of `subject` that an edit changed.
    changes: tuple[str, ...] = ()
