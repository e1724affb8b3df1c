"""What webhooks need from a store."""

from collections.abc import Collection, Sequence
from typing import Protocol

from linklet.models.webhooks import DeliveryFailure, Message, WebhookRecord


class WebhookStore(Protocol):
    def add(self, webhook: WebhookRecord) -> None: ...

    def all(self) -> list[WebhookRecord]:
        """Oldest first."""

    def remove(self, webhook_id: str) -> bool:
        """Remove it with its messages. False if it was not there."""

    def resume(self, webhook_id: str, now: float) -> bool:
        """Enable it, end its pause, and make all its messages due. False if it is not there."""

    def enqueue(self, messages: Sequence[Message], capacity: int) -> None:
        """Number and store messages, all of one lane, and drop those `capacity` or more behind.

        One is passed over if its id is in the outbox already, or its webhook is gone.
        """

    def waiting(self, webhook_id: str) -> int: ...

    def about(self, link_ids: Collection[int]) -> list[Message]:
        """The waiting messages about changes to these links."""

    def rewrite(self, message: Message, body: str | None) -> None:
        """Replace a message's body, or with None remove the message."""

    def first_due(self, webhook_id: str, now: float) -> Message | None:
        """The message that has been due longest, with changes before visits."""

    def claim(self, message: Message, until: float) -> Message | None:
        """Count a try, and put the message off. None if it has changed since it was read."""

    def delivered(self, message: Message, now: float) -> None:
        """Remove the message, and clear its webhook's failures."""

    def failed(self, message: Message, delivery_failure: DeliveryFailure) -> None:
        """Record the failure. The message is left alone if it has changed since it was claimed."""
