"""Webhooks and their outbox."""

from collections.abc import Collection, Sequence

import apsw
import msgspec
from msgspec.structs import asdict, astuple, replace

from linklet.models.webhooks import DeliveryFailure, Message, WebhookRecord
from linklet.store.sqlite.database import IN_LIST, Database, Row, as_list

_UNCHANGED = "id = ? AND tries = ? AND due_at = ?"


class SqliteWebhooks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, webhook: WebhookRecord) -> None:
        row = tuple((asdict(webhook) | {"events": as_list(webhook.events)}).values())
        self._database.execute(f"INSERT INTO webhooks VALUES ({','.join('?' * len(row))})", row)

    def all(self) -> list[WebhookRecord]:
        rows = self._database.read("SELECT * FROM webhooks ORDER BY created_at, id")
        return [_webhook(row) for row in rows]

    def remove(self, webhook_id: str) -> bool:
        def work(db: apsw.Connection) -> bool:
            db.execute("DELETE FROM outbox WHERE webhook = ?", (webhook_id,))
            db.execute("DELETE FROM webhooks WHERE id = ?", (webhook_id,))
            return bool(db.changes())

        return self._database.write(work)

    def resume(self, webhook_id: str, now: float) -> bool:
        def work(db: apsw.Connection) -> bool:
            db.execute(
                "UPDATE outbox SET due_at = ?2 WHERE webhook = ?1 AND due_at > ?2",
                (webhook_id, now),
            )
            db.execute(
                "UPDATE webhooks SET enabled = 1, failures = 0, paused_until = 0 WHERE id = ?",
                (webhook_id,),
            )
            return bool(db.changes())

        return self._database.write(work)

    def enqueue(self, messages: Sequence[Message], capacity: int) -> None:
        def work(db: apsw.Connection) -> None:
            for webhook_id in {message.webhook for message in messages}:
                _enqueue(db, [one for one in messages if one.webhook == webhook_id], capacity)

        self._database.write(work)

    def waiting(self, webhook_id: str) -> int:
        sql = "SELECT count(*) FROM outbox WHERE webhook = ?"
        return int(self._database.read(sql, (webhook_id,))[0][0])

    def first_due(self, webhook_id: str, now: float) -> Message | None:
        rows = self._database.read(
            """SELECT * FROM outbox WHERE webhook = ? AND is_visits IN (0, 1) AND due_at <= ?
               ORDER BY is_visits, due_at, number LIMIT 1""",
            (webhook_id, now),
        )
        return _message(rows[0]) if rows else None

    def about(self, link_ids: Collection[int]) -> list[Message]:
        sql = f"SELECT * FROM outbox WHERE link_id > 0 AND link_id IN {IN_LIST}"
        return [_message(row) for row in self._database.read(sql, (as_list(link_ids),))]

    def rewrite(self, message: Message, body: str | None) -> None:
        if body is None:
            self._database.execute("DELETE FROM outbox WHERE id = ?", (message.id,))
        else:
            self._database.execute("UPDATE outbox SET body = ? WHERE id = ?", (body, message.id))

    def claim(self, message: Message, until: float) -> Message | None:
        claimed = self._database.execute(
            f"UPDATE outbox SET tries = tries + 1, due_at = ? WHERE {_UNCHANGED} RETURNING 1",
            (until, *_state(message)),
        )
        return replace(message, tries=message.tries + 1, due_at=until) if claimed else None

    def delivered(self, message: Message, now: float) -> None:
        def work(db: apsw.Connection) -> None:
            db.execute("DELETE FROM outbox WHERE id = ?", (message.id,))
            db.execute(
                "UPDATE webhooks SET delivered_at = ?, failures = 0, error = NULL WHERE id = ?",
                (now, message.webhook),
            )

        self._database.write(work)

    def failed(self, message: Message, delivery_failure: DeliveryFailure) -> None:
        def work(db: apsw.Connection) -> None:
            dropped = 0
            if delivery_failure.retry_at is None:
                db.execute(f"DELETE FROM outbox WHERE {_UNCHANGED}", _state(message))
                dropped = db.changes()
            else:
                sql = f"UPDATE outbox SET due_at = ? WHERE {_UNCHANGED}"
                db.execute(sql, (delivery_failure.retry_at, *_state(message)))
            db.execute(
                """UPDATE webhooks SET failures = failures + 1, error = ?, paused_until = ?,
                   enabled = enabled AND NOT ?, dropped = dropped + ? WHERE id = ?""",
                (
                    delivery_failure.error,
                    delivery_failure.paused_until,
                    delivery_failure.disables,
                    dropped,
                    message.webhook,
                ),
            )

        self._database.write(work)


def _enqueue(db: apsw.Connection, messages: list[Message], capacity: int) -> None:
    webhook_id, is_visits = messages[0].webhook, messages[0].is_visits
    lane = "visits" if is_visits else "changes"
    last = db.execute(f"SELECT {lane} FROM webhooks WHERE id = ?", (webhook_id,)).get
    if last is None:
        return
    db.executemany(
        "INSERT OR IGNORE INTO outbox VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [astuple(replace(one, number=number)) for number, one in enumerate(messages, last + 1)],
    )
    last += len(messages)
    db.execute(
        "DELETE FROM outbox WHERE webhook = ? AND is_visits = ? AND number <= ?",
        (webhook_id, is_visits, last - capacity),
    )
    db.execute(
        f"UPDATE webhooks SET {lane} = ?, dropped = dropped + ? WHERE id = ?",
        (last, db.changes(), webhook_id),
    )


def _state(message: Message) -> tuple[str, int, float]:
    return message.id, message.tries, message.due_at


def _webhook(row: Row) -> WebhookRecord:
    record = WebhookRecord(*row)
    return replace(record, events=tuple(msgspec.json.decode(row[2])), enabled=bool(record.enabled))


def _message(row: Row) -> Message:
    return replace(Message(*row), is_visits=bool(row[2]))
