"""Webhooks and their outbox. Both are bounded, so neither is sharded."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace
from pymongo import InsertOne

from linklet.models.webhooks import DeliveryFailure, Message, WebhookRecord
from linklet.store.mongo.database import Database, Document, guarded, prompt, write_all
from linklet.store.mongo.records import to_document, to_record


class MongoWebhooks:
    def __init__(self, db: Database) -> None:
        self._webhooks = db.webhooks
        self._outbox = db.outbox

    @guarded
    def add(self, webhook: WebhookRecord) -> None:
        self._webhooks.insert_one(to_document(webhook))

    @prompt
    def all(self) -> list[WebhookRecord]:
        documents = self._webhooks.find(sort=[("created_at", 1), ("_id", 1)])
        return [to_record(document, WebhookRecord) for document in documents]

    @guarded
    def remove(self, webhook_id: str) -> bool:
        removed = self._webhooks.delete_one({"_id": webhook_id}).deleted_count
        self._outbox.delete_many({"webhook": webhook_id})
        return bool(removed)

    @guarded
    def sweep(self) -> None:
        """Remove the messages that outlived their webhook, in a race or an interrupted removal."""
        # In this order, a webhook that is added meanwhile is not taken for a removed one.
        addressed = set(self._outbox.distinct("webhook"))
        if addressed and (gone := addressed.difference(self._webhooks.distinct("_id"))):
            self._outbox.delete_many({"webhook": {"$in": list(gone)}})

    @guarded
    def resume(self, webhook_id: str, now: float) -> bool:
        self._outbox.update_many({"webhook": webhook_id}, {"$min": {"due_at": now}})
        fresh = {"$set": {"enabled": True, "failures": 0, "paused_until": 0.0}}
        return bool(self._webhooks.update_one({"_id": webhook_id}, fresh).matched_count)

    @guarded
    def enqueue(self, messages: Sequence[Message], capacity: int) -> None:
        for webhook_id in {message.webhook for message in messages}:
            self._enqueue([one for one in messages if one.webhook == webhook_id], capacity)

    @guarded
    def waiting(self, webhook_id: str) -> int:
        return self._outbox.count_documents({"webhook": webhook_id})

    @guarded
    def about(self, link_ids: Collection[int]) -> list[Message]:
        found = self._outbox.find({"link_id": {"$in": list(link_ids)}})
        return [to_record(document, Message) for document in found]

    @guarded
    def rewrite(self, message: Message, body: str | None) -> None:
        if body is None:
            self._outbox.delete_one({"_id": message.id})
        else:
            self._outbox.update_one({"_id": message.id}, {"$set": {"body": body}})

    @prompt
    def first_due(self, webhook_id: str, now: float) -> Message | None:
        document = self._outbox.find_one(
            {"webhook": webhook_id, "is_visits": {"$in": [False, True]}, "due_at": {"$lte": now}},
            sort=[("is_visits", 1), ("due_at", 1), ("number", 1)],
        )
        return None if document is None else to_record(document, Message)

    @guarded
    def claim(self, message: Message, until: float) -> Message | None:
        claimed = replace(message, tries=message.tries + 1, due_at=until)
        change = {"$set": {"tries": claimed.tries, "due_at": until}}
        is_ours = self._outbox.update_one(_unchanged(message), change).matched_count
        return claimed if is_ours else None

    @guarded
    def delivered(self, message: Message, now: float) -> None:
        self._outbox.delete_one({"_id": message.id})
        cleared = {"delivered_at": now, "failures": 0, "error": None}
        self._webhooks.update_one({"_id": message.webhook}, {"$set": cleared})

    @guarded
    def failed(self, message: Message, delivery_failure: DeliveryFailure) -> None:
        dropped = 0
        if delivery_failure.retry_at is None:
            dropped = self._outbox.delete_one(_unchanged(message)).deleted_count
        else:
            self._outbox.update_one(
                _unchanged(message), {"$set": {"due_at": delivery_failure.retry_at}}
            )
        state: Document = {
            "error": delivery_failure.error,
            "paused_until": delivery_failure.paused_until,
        }
        if delivery_failure.disables:
            state["enabled"] = False
        change = {"$set": state, "$inc": {"failures": 1, "dropped": dropped}}
        self._webhooks.update_one({"_id": message.webhook}, change)

    def _enqueue(self, messages: list[Message], capacity: int) -> None:
        webhook_id, is_visits = messages[0].webhook, messages[0].is_visits
        this, lane = {"_id": webhook_id}, "visits" if is_visits else "changes"
        before = self._webhooks.find_one_and_update(this, {"$inc": {lane: len(messages)}})
        if before is None:
            return
        numbered = enumerate(messages, before[lane] + 1)
        write_all(
            self._outbox, [InsertOne(to_document(replace(one, number=n))) for n, one in numbered]
        )
        behind = {"$lte": before[lane] + len(messages) - capacity}
        stale = {"webhook": webhook_id, "is_visits": is_visits, "number": behind}
        if dropped := self._outbox.delete_many(stale).deleted_count:
            self._webhooks.update_one(this, {"$inc": {"dropped": dropped}})


def _unchanged(message: Message) -> Document:
    return {"_id": message.id, "tries": message.tries, "due_at": message.due_at}
