"""Turn what happens to links into messages, for the webhooks that have asked for them."""

import logging
import math
import secrets
import time
from collections.abc import Collection, Mapping, Sequence

import msgspec

from linklet.base.address import SiteAddress
from linklet.base.errors import StoreError
from linklet.base.times import Clock, to_datetime, to_millisecond
from linklet.links.links import Links
from linklet.models.link import LinkRecord
from linklet.models.webhooks import Change, EventType, Message, WebhookRecord
from linklet.store.protocols import Store
from linklet.visits.events import tally

CAPACITY = 10_000
"""Of each lane of each webhook."""
LINKS_PER_MESSAGE = 100
_LINKS_PER_WRITE = 10 * LINKS_PER_MESSAGE
# A network store is asked this seldom, so that creates do not each pay a round trip.
_FRESH_SECONDS = 1

log = logging.getLogger(__name__)


class Outbox:
    def __init__(self, store: Store, links: Links, address: SiteAddress, clock: Clock) -> None:
        self._store = store
        self._links = links
        self._address = address
        self._clock = clock
        self._known: tuple[float, list[WebhookRecord]] = (-math.inf, [])

    def refresh(self) -> None:
        """Catch up with the webhooks that were added or removed."""
        self._known = (time.monotonic(), self._store.webhooks.all())

    def announce(self, change: Change, links: Sequence[LinkRecord]) -> None:
        """The change is stored already, so a failure here is logged and does not fail it."""
        try:
            if links and (webhooks := self._subscribers(change)):
                now = self._clock()
                bodies = {
                    secrets.token_hex(12): (link.id, _body(change, now, data))
                    for link, data in zip(links, self._describe(change, links), strict=True)
                }
                self._enqueue(webhooks, bodies, is_visits=False)
        except StoreError as error:
            log.error("%d webhook events (%s) may be lost: %s", len(links), change, error)

    def announce_visits(self, batch: str, events: Mapping[int, bytearray]) -> None:
        """A batch that is folded again gives the same ids, so its receiver can tell."""
        if not (events and (webhooks := self._subscribers("link.visited"))):
            return
        for ids in _chunks(sorted(events), _LINKS_PER_WRITE):
            codes = {link.id: link.code for link in self._store.links.by_ids(ids)}
            bodies = {}
            for chunk in _chunks(ids, LINKS_PER_MESSAGE):
                if tallies := {codes[id_]: tally(events[id_]) for id_ in chunk if id_ in codes}:
                    counts = [
                        {**self._names(code), "visits": one.visits, "bots": one.bots}
                        for code, one in tallies.items()
                    ]
                    at = max(one.latest for one in tallies.values())
                    bodies[f"{batch}{chunk[0]:x}"] = 0, _body("link.visited", at, {"links": counts})
            if bodies:
                self._enqueue(webhooks, bodies, is_visits=True)

    def erase_urls(self, link_ids: Collection[int]) -> None:
        """Of the waiting events about erased links, keep only the deletions, with no URL."""
        for message in self._store.webhooks.about(link_ids):
            event, body = msgspec.json.decode(message.body), None
            if event["type"] == "link.deleted":
                body = msgspec.json.encode(event | {"data": event["data"] | {"url": ""}}).decode()
            self._store.webhooks.rewrite(message, body)

    def _describe(self, change: Change, links: Sequence[LinkRecord]) -> Sequence[object]:
        if change != "link.deleted":
            return self._links.describe(links)
        return [{**self._names(link.code), "url": link.url} for link in links]

    def _names(self, code: str) -> dict[str, str]:
        return {"code": code, "short_url": self._address.short_url(code)}

    def _subscribers(self, event: EventType) -> list[WebhookRecord]:
        if self._store.is_local or time.monotonic() - self._known[0] > _FRESH_SECONDS:
            self.refresh()
        return [one for one in self._known[1] if one.enabled and event in one.events]

    def _enqueue(
        self, webhooks: list[WebhookRecord], bodies: dict[str, tuple[int, str]], *, is_visits: bool
    ) -> None:
        """`bodies` has each event's link id and body, by the event's id."""
        now = self._clock()
        messages = [
            Message(
                f"msg_{webhook.id}_{event_id}", webhook.id, is_visits, body, now, link_id=link_id
            )
            for webhook in webhooks
            for event_id, (link_id, body) in bodies.items()
        ]
        self._store.webhooks.enqueue(messages, CAPACITY)


def _body(event: EventType, at: float, data: object) -> str:
    payload = {"type": event, "timestamp": to_datetime(to_millisecond(at)), "data": data}
    return msgspec.json.encode(payload).decode()


def _chunks(ids: list[int], size: int) -> list[list[int]]:
    return [ids[start : start + size] for start in range(0, len(ids), size)]
