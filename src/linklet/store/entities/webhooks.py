"""Webhooks, their outbox, and their counts of queued messages, dropped messages and failures."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from linklet.models.webhooks import DeliveryFailure, Message, WebhookRecord
from linklet.store.record_types import OUTBOX, WEBHOOKS
from linklet.store.records import Is, Tables, Where


class WebhookStore:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._webhooks = tables.of(WEBHOOKS)
        self._outbox = tables.of(OUTBOX)

    def add(self, webhook: WebhookRecord) -> None:
        self._webhooks.insert(webhook)

    def all(self) -> list[WebhookRecord]:
        """Oldest first."""
        with self._tables.promptly():
            return self._webhooks.page({}, ["created_at", "id"])

    def remove(self, webhook_id: str) -> bool:
        """Remove a webhook and its messages. False if it was not there."""

        def work() -> bool:
            removed = self._webhooks.delete({"id": webhook_id})
            self._outbox.delete({"webhook": webhook_id})
            return bool(removed)

        return self._tables.atomically(work)

    def remove_orphans(self) -> None:
        """Remove the messages that outlived their webhook, in a race or an interrupted removal."""
        # Read the outbox first, so that a webhook added meanwhile is not taken for a removed one.
        addressed = self._outbox.distinct("webhook", {})
        if addressed and (gone := addressed - self._webhooks.distinct("id", {})):
            self._outbox.delete({"webhook": Is("in", gone)})

    def resume(self, webhook_id: str, now: float) -> bool:
        """Enable a webhook, end its pause, and make its messages due. False if it is not there."""

        def work() -> int:
            self._outbox.update({"webhook": webhook_id, "due_at": Is(">", now)}, due_at=now)
            this = {"id": webhook_id}
            return self._webhooks.update(this, enabled=True, failures=0, paused_until=0.0)

        return bool(self._tables.atomically(work))

    def enqueue(self, messages: Sequence[Message], capacity: int) -> None:
        """Number and store messages, and drop the waiting ones that are `capacity` or more behind.

        The messages are all changes or all visits. One is skipped if its id is in the outbox
        already, or if its webhook is gone.
        """

        def work() -> None:
            for webhook_id in {message.webhook for message in messages}:
                self._enqueue([one for one in messages if one.webhook == webhook_id], capacity)

        if messages:
            self._tables.atomically(work)

    def waiting(self, webhook_id: str) -> int:
        return self._outbox.count({"webhook": webhook_id})

    def about(self, link_ids: Collection[int]) -> list[Message]:
        """The waiting messages about changes to these links."""
        return self._outbox.page({"link_id": Is("in", link_ids)})

    def rewrite(self, message: Message, body: str | None) -> None:
        """Replace a message's body, or with None remove the message."""
        if body is None:
            self._outbox.delete({"id": message.id})
        else:
            self._outbox.update({"id": message.id}, body=body)

    def first_due(self, webhook_id: str, now: float) -> Message | None:
        """The message that has been due longest. Changes come before visits."""
        with self._tables.promptly():
            for is_visits in (False, True):
                where = {"webhook": webhook_id, "is_visits": is_visits, "due_at": Is("<=", now)}
                for message in self._outbox.page(where, ["due_at", "number"], 1):
                    return message
        return None

    def claim(self, message: Message, until: float) -> Message | None:
        """Count a try, and hide the message from other senders. None if another claimed it."""
        tries = message.tries + 1
        is_ours = self._outbox.update(_unchanged(message), tries=tries, due_at=until)
        return replace(message, tries=tries, due_at=until) if is_ours else None

    def delivered(self, message: Message, now: float) -> None:
        """Remove the message, and clear its webhook's failures."""

        def work() -> None:
            self._outbox.delete({"id": message.id})
            self._webhooks.update({"id": message.webhook}, delivered_at=now, failures=0, error=None)

        self._tables.atomically(work)

    def failed(self, message: Message, failure: DeliveryFailure) -> None:
        """Record a failed try. The message is left alone if it has changed since it was claimed."""

        def work() -> None:
            this = {"id": message.webhook}
            if failure.retry_at is None:
                self._drop(message.webhook, _unchanged(message))
            else:
                self._outbox.update(_unchanged(message), due_at=failure.retry_at)
            off = {"enabled": False} if failure.disables else {}
            self._webhooks.update(
                this, error=failure.error, paused_until=failure.paused_until, **off
            )
            self._webhooks.increment(this, "failures", 1)

        self._tables.atomically(work)

    def _enqueue(self, messages: list[Message], capacity: int) -> None:
        webhook_id, is_visits = messages[0].webhook, messages[0].is_visits
        counter = "visits" if is_visits else "changes"
        last = self._webhooks.increment({"id": webhook_id}, counter, len(messages))
        if last is None:
            return
        numbered = enumerate(messages, last - len(messages) + 1)
        self._outbox.insert(*(replace(message, number=number) for number, message in numbered))
        behind = Is("<=", last - capacity)
        self._drop(webhook_id, {"webhook": webhook_id, "is_visits": is_visits, "number": behind})

    def _drop(self, webhook_id: str, messages: Where) -> None:
        if dropped := self._outbox.delete(messages):
            self._webhooks.increment({"id": webhook_id}, "dropped", dropped)


def _unchanged(message: Message) -> Where:
    return {"id": message.id, "tries": message.tries, "due_at": message.due_at}
