"""Accounts."""

from collections.abc import Collection

import msgspec
from msgspec.structs import astuple

from linklet.models.account import Account
from linklet.store.sqlite.database import IN_LIST, Database, Row, as_list

_FIELDS = Account.__struct_fields__
_MARKS = ", ".join("?" * len(_FIELDS))


class SqliteUsers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, account: Account) -> bool:
        sql = f"INSERT INTO users VALUES ({_MARKS}) ON CONFLICT (name_key) DO NOTHING RETURNING 1"
        return bool(self._database.execute(sql, astuple(account)))

    def named(self, name_key: str) -> Account | None:
        return next(iter(self._select("name_key = ?", name_key)), None)

    def by_ids(self, ids: Collection[int]) -> list[Account]:
        return self._select(f"id IN {IN_LIST}", as_list(ids))

    def page(self, after: int, limit: int) -> list[Account]:
        return self._select("id > ? ORDER BY id LIMIT ?", after, limit)

    def update(self, old: Account, new: Account) -> bool:
        return bool(
            self._database.execute(
                f"""UPDATE users SET ({", ".join(_FIELDS[1:])}) = ({_MARKS[3:]})
                    WHERE id = ? AND version = ? RETURNING 1""",
                (*astuple(new)[1:], old.id, old.version),
            )
        )

    def deleted(self, before: float, limit: int) -> list[Account]:
        return self._select("deleted_at <= ? LIMIT ?", before, limit)

    def remove(self, account: Account) -> None:
        self._database.execute("DELETE FROM users WHERE id = ?", (account.id,))

    def _select(self, where: str, *parameters: object) -> list[Account]:
        rows = self._database.read(f"SELECT * FROM users WHERE {where}", parameters)
        return [to_account(row) for row in rows]


def to_account(row: Row) -> Account:
    return msgspec.convert(dict(zip(_FIELDS, row, strict=True)), Account, strict=False)
