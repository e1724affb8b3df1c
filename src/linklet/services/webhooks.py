"""Add, list and remove the site's webhooks. They hear of every link, so they are the admins'."""

import secrets
from collections.abc import Callable

from linklet.core.account import User
from linklet.core.errors import Conflict, NotFound, quoted
from linklet.core.signing import new_secret
from linklet.core.times import Clock, optional_datetime, to_datetime, to_millisecond
from linklet.core.webhook_fields import NewWebhook
from linklet.core.webhooks import Webhook, WebhookRecord
from linklet.services.outbound import Outbound
from linklet.services.outbox import Outbox
from linklet.services.users import require_admin
from linklet.store.protocols import WebhookStore

MAX_WEBHOOKS = 20


class Webhooks:
    def __init__(
        self, store: WebhookStore, outbox: Outbox, outbound: Outbound, clock: Clock
    ) -> None:
        self._store = store
        self._outbox = outbox
        self._outbound = outbound
        self._clock = clock

    def add(self, admin: User, fields: NewWebhook) -> Webhook:
        """The only time that its secret is shown."""
        require_admin(admin)
        url, events = fields.receiver(self._outbound.may_connect), fields.event_types()
        if not self._outbound.is_on:
            raise Conflict("This server sends no webhooks: fetch_pages is false.")
        if len(self._store.all()) >= MAX_WEBHOOKS:
            raise Conflict(f"The limit is {MAX_WEBHOOKS} webhooks. Remove one first.")
        now = to_millisecond(self._clock())
        record = WebhookRecord(secrets.token_hex(4), url, events, new_secret(), now)
        self._store.add(record)
        self._outbox.refresh()
        return self._view(record, record.secret)

    def list(self, admin: User) -> list[Webhook]:
        """Oldest first."""
        require_admin(admin)
        return [self._view(record) for record in self._store.all()]

    def remove(self, admin: User, webhook_id: str) -> None:
        """What is waiting for it is never sent."""
        self._change(admin, webhook_id, self._store.remove)

    def retry(self, admin: User, webhook_id: str) -> None:
        """Send what is waiting now, and switch the webhook on if its receiver had ended it."""
        self._change(admin, webhook_id, lambda id_: self._store.resume(id_, self._clock()))

    def _change(self, admin: User, webhook_id: str, change: Callable[[str], bool]) -> None:
        require_admin(admin)
        # A store cannot take every text, such as half a surrogate pair from a terminal.
        if not (webhook_id.isascii() and change(webhook_id)):
            raise NotFound(f"There is no webhook {quoted(webhook_id)}.")
        self._outbox.refresh()

    def _view(self, record: WebhookRecord, secret: str | None = None) -> Webhook:
        return Webhook(
            id=record.id,
            url=record.url,
            events=[*record.events],
            created_at=to_datetime(record.created_at),
            enabled=record.enabled,
            waiting=self._store.waiting(record.id),
            dropped=record.dropped,
            delivered_at=optional_datetime(record.delivered_at),
            error=record.error,
            secret=secret,
        )
