"""Accounts, and the buckets of the rate limits."""

from collections.abc import Collection, Mapping

from msgspec.structs import asdict

from linklet.models.account import Account
from linklet.store.record_types import USERS
from linklet.store.records import Is
from linklet.store.sql.dialect import Database, scalar
from linklet.store.sql.records import SqlRecords


class SqlUsers:
    def __init__(self, database: Database) -> None:
        self._users = SqlRecords(database, USERS)

    def add(self, account: Account) -> bool:
        return bool(self._users.insert(account))

    def named(self, name_key: str) -> Account | None:
        return self._users.get({"name_key": name_key})

    def by_ids(self, ids: Collection[int]) -> list[Account]:
        return self._users.page({"id": Is("in", ids)})

    def page(self, after: int, limit: int) -> list[Account]:
        return self._users.read((after,), limit)

    def update(self, old: Account, new: Account) -> bool:
        return bool(self._users.update({"id": old.id, "version": old.version}, **asdict(new)))

    def deleted(self, before: float, limit: int) -> list[Account]:
        return self._users.page({"deleted_at": Is("<=", before)}, limit=limit)

    def remove(self, account: Account) -> None:
        self._users.remove([account])


class SqlLimits:
    def __init__(self, database: Database) -> None:
        self._database = database

    def full_at(self, bucket: str) -> float | None:
        sql = "SELECT full_at FROM limits WHERE bucket = ?"
        full_at: float | None = scalar(self._database, sql, bucket)
        return full_at

    def spend(self, bucket: str, cost: float, now: float, latest: float) -> float | None:
        def refusal() -> float | None:
            full_at = self.full_at(bucket)
            return full_at if full_at is not None and full_at > latest else None

        def work() -> float | None:
            if (refused := refusal()) is None:
                self.charge({bucket: cost}, now)
            return refused

        # Check outside the transaction first, so that a refused client takes no write lock.
        return refusal() or self._database.atomically(work)

    def charge(self, costs: Mapping[str, float], now: float) -> dict[str, float]:
        sql = """INSERT INTO limits (bucket, full_at) VALUES (?, ?)
                 ON CONFLICT (bucket) DO UPDATE SET full_at =
                     CASE WHEN limits.full_at > ? THEN limits.full_at + ? ELSE excluded.full_at END
                 RETURNING bucket, full_at"""
        rows = [(bucket, now + cost, now, cost) for bucket, cost in costs.items()]
        return dict(self._database.execute_many(sql, rows))

    def cap(self, bucket: str, latest: float) -> None:
        sql = "UPDATE limits SET full_at = ? WHERE bucket = ? AND full_at > ?"
        self._database.execute(sql, (latest, bucket, latest))

    def remove_full(self, now: float) -> None:
        self._database.execute("DELETE FROM limits WHERE full_at <= ?", (now,))
