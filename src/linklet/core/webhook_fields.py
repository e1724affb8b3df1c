"""The fields that make a webhook: one definition for the API, pages, CLI and Python."""

from collections.abc import Callable

from ada_url import URL, HostType
from pydantic import Field, StrictStr

from linklet.core.destination import DEFAULT_SCHEMES, parse_destination
from linklet.core.errors import InvalidInput, quoted
from linklet.core.model import Fields
from linklet.core.webhooks import EVENT_TYPES, EventType

MAX_URL_BYTES = 2048


class NewWebhook(Fields):
    url: StrictStr = Field(max_length=MAX_URL_BYTES, description="Where the events are posted.")
    events: tuple[EventType, ...] = EVENT_TYPES

    def event_types(self) -> tuple[EventType, ...]:
        if not self.events:
            raise InvalidInput("A webhook needs at least one event.", "events")
        return tuple(one for one in EVENT_TYPES if one in self.events)

    def receiver(self, may_connect: Callable[[str], bool]) -> str:
        """The URL, unless it is plain without a look-up that nothing could be sent to it."""
        url = URL(parse_destination(self.url, DEFAULT_SCHEMES, MAX_URL_BYTES))
        if url.protocol not in ("http:", "https:"):
            raise InvalidInput("A webhook's URL must be http or https.", "url")
        if url.username or url.password:
            raise InvalidInput("A user or password in the URL is never sent: leave it out.", "url")
        addresses = []
        if url.hostname == "localhost":
            addresses = ["127.0.0.1", "::1"]
        elif url.host_type is not HostType.DEFAULT:
            addresses = [url.hostname.strip("[]")]
        if addresses and not any(map(may_connect, addresses)):
            raise InvalidInput(
                f"{quoted(url.hostname)} is not a public address. "
                "The webhook_networks setting allows others.",
                "url",
            )
        return url.href
