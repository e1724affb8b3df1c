"""Build the events that the store writes together with changes to links."""

import secrets
from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

import msgspec

from linklet.base.times import Clock
from linklet.models.events import Action, Event
from linklet.models.link import Link, LinkRecord


class EventReader(Protocol):
    """The consumer of the event stream. It removes each event that it has dealt with."""

    def wants(self, action: Action) -> bool: ...

    def read(self, events: Sequence[Event]) -> None:
        """Deal with events that were just stored. If that fails, they stay in the stream."""


class Events:
    """A writer calls `draft`, gives the result to the store with its change, then `deliver`."""

    def __init__(
        self,
        reader: EventReader,
        describe: Callable[[Sequence[LinkRecord]], list[Link]],
        clock: Clock,
    ) -> None:
        self._reader = reader
        self._describe = describe
        self._clock = clock

    def draft(
        self, actor: int, action: Action, links: Sequence[LinkRecord], old: LinkRecord | None = None
    ) -> list[Event | None]:
        """Return an event for each link. `old` is the link before an edit.

        If the reader does not want this action each is None, and the change costs nothing extra.
        """
        if not self._reader.wants(action):
            return [None] * len(links)
        now, before = self._clock(), self._describe([old])[0] if old else None
        return [
            Event(
                secrets.token_hex(12),
                now,
                actor,
                action,
                link.id,
                msgspec.json.encode(shown).decode(),
                _changed_fields(before, shown) if before else (),
            )
            for link, shown in zip(links, self._describe(links), strict=True)
        ]

    def deliver(self, events: Iterable[Event | None]) -> None:
        """Hand stored events to the reader now, so that the stream holds only those in flight."""
        if stored := [event for event in events if event]:
            self._reader.read(stored)


def _changed_fields(old: Link, new: Link) -> tuple[str, ...]:
    # `ttl` counts down by itself. A change of lifetime shows in `expires_at`.
    names = (name for name in Link.__dataclass_fields__ if name != "ttl")
    return tuple(name for name in names if getattr(old, name) != getattr(new, name))
